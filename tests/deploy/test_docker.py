"""What can be checked of the images and the compose file without a container engine."""

import json
import re
import shutil
from pathlib import Path

import pytest

from passframe.cli.serve import serve
from passframe.common.caller import Role
from passframe.common.serving.tokens import Tokens
from tests.deploy.programs import ROOT, run

DOCKERFILE = ROOT / "docker/Dockerfile"


@pytest.fixture(scope="module")
def compose():
    return json.loads(
        run("docker-compose", "-f", ROOT / "docker/compose.yaml", "config", "--format=json").stdout
    )


def test_the_dockerfile_passes_hadolint():
    assert run("hadolint", "--failure-threshold=style", DOCKERFILE).stdout == ""


def test_compose_publishes_on_loopback_only_and_confines_every_container(compose):
    for service in compose["services"].values():
        assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}
        assert service["read_only"]
        assert service["cap_drop"] == ["ALL"]


def test_compose_names_targets_files_and_options_that_exist(compose):
    services = compose["services"].values()
    built = [service for service in services if "build" in service]
    mounted = [
        mount["source"] for each in services for mount in each.get("volumes", ()) if mount["type"] == "bind"
    ]

    targets = re.findall(r"FROM service AS (\w+)", DOCKERFILE.read_text())
    assert all(Path(source).exists() for source in mounted)
    assert {service["build"]["target"] for service in built} == set(targets) - {"mosip"}  # it needs a MOSIP
    for service in built:
        assert "PASSFRAME_TOKENS_FILE" in service["environment"]
        assert set(service["environment"]) <= {option.envvar for option in serve.params}


def test_secrets_are_private_usable_and_made_once(tmp_path):
    script = shutil.copy(ROOT / "docker/make-secrets", tmp_path)
    run("sh", script)
    first = (tmp_path / "secrets/tokens").read_text()
    run("sh", script)

    assert (tmp_path / "secrets/tokens").read_text() == first
    assert (tmp_path / "secrets").stat().st_mode & 0o077 == 0
    tokens = first.split()[::2]
    assert len(set(tokens)) == 4
    assert Tokens(tmp_path / "secrets/tokens").caller_with(tokens[-1]).roles == set(Role)
