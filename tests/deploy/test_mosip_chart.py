import pytest

from passframe.cli.serve import serve
from tests.deploy.charts import ISTIO, MOSIP, TOKENS, containers, rendered, template, variables


def test_the_adapter_is_off_unless_asked_for():
    assert "mosip" not in containers(rendered(TOKENS))


def test_the_adapter_is_configured_and_holds_no_other_callers_token():
    objects = rendered(TOKENS, MOSIP)
    container = containers(objects)["mosip"]

    assert set(variables(container)) <= {option.envvar for option in serve.params}
    assert variables(container)["PASSFRAME_MOSIP_ORIGINS"] == "http://datashare,https://mosip.example"
    assert container["envFrom"] == [{"secretRef": {"name": "mosip"}}]
    assert {mount["name"] for mount in container["volumeMounts"]} == {"tmp", "mosip"}
    assert "PASSFRAME_TOKENS_FILE" not in variables(container)
    assert container["livenessProbe"]["httpGet"] == {"path": "/live", "port": "metrics"}


def test_the_adapter_reaches_the_matcher_and_mosip_and_offers_only_metrics():
    objects = rendered(ISTIO, MOSIP)
    own, matcher = (objects["NetworkPolicy"][name]["spec"] for name in ("mosip", "matcher"))

    assert [rule["ports"][0]["port"] for rule in own["egress"]] == [53, 50053, 15012, 61613]
    assert [rule["ports"][0]["port"] for rule in own["ingress"]] == [9104]
    assert "'app.kubernetes.io/component': 'mosip'" in str(matcher["ingress"])
    assert "sa/passframe-mosip" in str(objects["AuthorizationPolicy"]["matcher"])
    assert [port["port"] for port in objects["Service"]["mosip-headless"]["spec"]["ports"]] == [9104]
    assert "mosip" not in objects["Service"] | objects["VirtualService"]


@pytest.mark.parametrize("missing", ["broker", "origins", "secret", "egress"])
def test_an_adapter_that_could_not_work_is_refused(missing):
    assert f"mosip.{missing}" in template(TOKENS, MOSIP, f"mosip.{missing}=null", status=1).stderr
