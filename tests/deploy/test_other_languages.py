"""The Node example and the grpcurl recipes of docs/grpc.md, against real services."""

import re
from functools import partial

import pytest
from PIL import Image

from tests.certificates import issue
from tests.deploy.programs import ROOT, run
from tests.servers import Served
from tests.support import encoded, hopper, lacking, program

NODE_EXAMPLE = ROOT / "examples/node"


@pytest.fixture
def desk(tmp_path):
    """A folder with photo.jpg in it."""
    (tmp_path / "photo.jpg").write_bytes(encoded(hopper()))
    return tmp_path


@pytest.fixture
def node(stack, desk):
    if not (NODE_EXAMPLE / "node_modules").exists():
        lacking("`npm install` in examples/node")
    return partial(run, "node", NODE_EXAMPLE / "main.js", cwd=desk, env=stack.variables)


def test_node_checks_a_photo(node):
    verdict, *findings = node("check", "photo.jpg", status=1).stdout.splitlines()

    assert verdict == "OUTCOME_FAIL"
    assert any(finding.startswith("  head_width OUTCOME_FAIL: ") for finding in findings)


def test_node_crops_but_never_over_a_file(node, desk):
    said = node("crop", "photo.jpg", "token.jpg", "token").stdout

    assert "\nOUTCOME_" in said
    assert Image.open(desk / "token.jpg").size == (240, 320)
    assert "EEXIST" in node("crop", "photo.jpg", "photo.jpg", "token", status=2).stderr


def test_node_enrols_and_then_streams_both_results(node):
    assert node("enroll", "photo.jpg", "Zoë").stdout.startswith("Zoë: ENROLL_STATUS_ENROLLED")

    preliminary, final = node("identify", "photo.jpg").stdout.split("final ")
    assert preliminary.startswith("preliminary DECISION_")
    assert final.startswith("DECISION_MATCH\n")
    assert "  Zoë 0.000" in final


@pytest.mark.parametrize("command", ["check", "identify"])
def test_node_reports_a_refusal_with_its_reason(node, stack, command):
    refused = node(command, "photo.jpg", env=stack.variables | {"PASSFRAME_TOKEN": ""}, status=2)

    assert refused.stderr.startswith("TOKEN_REQUIRED: ")


def test_node_speaks_mutual_tls(node, stack, desk):
    tls = issue(desk / "tls")
    files = {"PASSFRAME_TLS_CA": tls.ca, "PASSFRAME_TLS_CERT": tls.cert, "PASSFRAME_TLS_KEY": tls.key}
    options = "--tls-cert", tls.cert, "--tls-key", tls.key, "--tls-client-ca", tls.ca
    with Served("detector", "analyzer", "--workers=1", *options) as served:
        addresses = {
            f"PASSFRAME_{name.upper()}": address.replace("127.0.0.1", "localhost")
            for name, address in served.address.items()
        }
        variables = stack.variables | files | addresses

        assert "240x320" in node("crop", "photo.jpg", "token.jpg", "token", env=variables).stdout


def test_each_grpcurl_recipe_prints_what_the_page_says(stack, desk):
    for name in ("grpcurl", "jq"):
        program(name)
    section = (ROOT / "docs/grpc.md").read_text().partition("\n## grpcurl\n")[2].partition("\n## ")[0]
    setup, *recipes = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)

    assert len(recipes) == 3
    for recipe in recipes:
        printed = run("bash", "-euo", "pipefail", "-c", setup + recipe, cwd=desk, env=stack.variables).stdout
        promised = re.findall(r"^# => (.*)", recipe, re.MULTILINE)
        assert promised
        for line in promised:
            assert line in printed, recipe
    assert Image.open(desk / "token.jpg").size == (240, 320)
