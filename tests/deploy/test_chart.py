"""What the Helm chart renders, and what it refuses to."""

import json

import pytest
import yaml

from benchmarks.soak import MAX_SERVER_MB, MAX_WORKER_MB
from passframe.cli.serve import serve
from passframe.common.serving.server import LIVENESS
from tests.deploy.charts import (
    IMAGES,
    ISTIO,
    MILVUS,
    MILVUS_TLS,
    MONITORING,
    MUTUAL_TLS,
    TOKENS,
    containers,
    rendered,
    template,
    variables,
)
from tests.deploy.programs import CHART, run


def test_the_chart_passes_helms_lint():
    done = run("helm", "lint", "--strict", CHART, f"--set={IMAGES},{TOKENS},{ISTIO},{MONITORING}")

    assert "0 chart(s) failed" in done.stdout


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ((), "Choose how callers authenticate"),
        (("istio.enabled=true",), "Choose how callers authenticate"),
        (("tls.secret=tls",), "Choose how callers authenticate"),
        ((TOKENS, "auth.mutualTLS=true"), "mutualTLS"),
        (("auth.mesh=no",), "boolean"),
        (("auth.mutualTls=true",), "set tls.secret"),
        ((ISTIO, "tls.secret=tls"), "unset tls.secret"),
        ((TOKENS, "image.prefix="), "Set image.prefix"),
        ((TOKENS, "matcher.replicas=2"), "gallery of its own"),
        ((TOKENS, "matcher.autoscaling.enabled=true"), "not autoscaled"),
        ((TOKENS, "matcher.milvus.secret=milvus"), "set matcher.milvus.egress"),
    ],
)
def test_an_unsafe_or_unworkable_choice_is_refused_with_its_remedy(settings, remedy):
    assert remedy in template(*settings, status=1).stderr


def test_every_variable_is_an_option_of_the_server():
    objects = rendered(TOKENS, MUTUAL_TLS, MILVUS, MILVUS_TLS, "auth.mesh=true", "profiles.ours=x")
    used = {name for container in containers(objects).values() for name in variables(container)}

    assert len(used) > 10
    assert used <= {option.envvar for option in serve.params} | {
        "PASSFRAME_MILVUS_TOKEN"
    }  # the store reads it


@pytest.mark.parametrize(("auth", "suffix"), [(TOKENS, "-headless"), (ISTIO, "")])
def test_calls_are_balanced_by_grpc_or_else_by_the_mesh(auth, suffix):
    objects = rendered(auth)

    address = variables(containers(objects)["analyzer"])["PASSFRAME_DETECTOR"]
    assert address == f"passframe-detector{suffix}.photos.svc:50051"
    assert objects["Service"][f"detector{suffix}"]["spec"]["ports"][0]["port"] == 50051


@pytest.mark.parametrize(
    ("settings", "service", "page"),
    [
        ((TOKENS,), "grpc", "httpGet"),
        ((TOKENS, "tls.secret=tls"), "httpGet", "httpGet"),
        ((MUTUAL_TLS,), "httpGet", "tcpSocket"),
    ],
)
def test_probes_need_no_certificate(settings, service, page):
    for name, container in containers(rendered(*settings)).items():
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            assert (page if name == "web" else service) in container[probe]


def test_a_failing_gallery_takes_a_pod_out_of_service_without_restarting_it():
    plain = containers(rendered(TOKENS))["matcher"]
    secured = containers(rendered(MUTUAL_TLS))["matcher"]

    assert [plain[f"{probe}Probe"]["grpc"].get("service") for probe in ("readiness", "liveness")] == [
        None,
        LIVENESS,
    ]
    assert [secured[f"{probe}Probe"]["httpGet"]["path"] for probe in ("readiness", "liveness")] == [
        "/health",
        "/live",
    ]


def test_an_offices_own_sidecar_settings_keep_the_drain():
    own = r"detector.podAnnotations.proxy\.istio\.io/config=concurrency: 4"
    pod = rendered(ISTIO, own)["Deployment"]["detector"]["spec"]["template"]

    config = yaml.safe_load(pod["metadata"]["annotations"]["proxy.istio.io/config"])
    assert (config["concurrency"], config["terminationDrainDuration"]) == (4, "25s")


def test_an_offices_profiles_and_milvus_certificates_reach_the_pods_that_need_them():
    objects = rendered(TOKENS, MILVUS, MILVUS_TLS, 'profiles.ours=extends = "icao"')

    assert objects["ConfigMap"]["profiles"]["data"] == {"ours.toml": 'extends = "icao"'}
    for name, container in containers(objects).items():
        path = variables(container)["PASSFRAME_MILVUS_KEY" if name == "matcher" else "PASSFRAME_PROFILES"]
        assert any(path.startswith(mount["mountPath"]) for mount in container["volumeMounts"])


def test_memory_limits_hold_a_server_at_its_bound():
    for name, container in containers(rendered(TOKENS)).items():
        decoding_workers = (
            int(variables(container)["PASSFRAME_WORKERS"]) if name in ("detector", "web") else 0
        )
        limit_mb = int(container["resources"]["limits"]["memory"].removesuffix("Gi")) * 2**30 / 1e6

        assert limit_mb >= MAX_SERVER_MB + decoding_workers * MAX_WORKER_MB


def test_stateless_services_scale_and_the_matcher_keeps_a_volume():
    objects = rendered(TOKENS)

    assert set(objects["HorizontalPodAutoscaler"]) == {"detector", "analyzer"}
    assert "replicas" not in objects["Deployment"]["detector"]["spec"]  # or each upgrade would reset them
    assert objects["StatefulSet"]["matcher"]["spec"]["volumeClaimTemplates"]
    assert set(objects["PodDisruptionBudget"]) == {"detector", "analyzer", "web"}


def test_matchers_on_milvus_share_one_gallery_and_may_reach_it():
    objects = rendered(TOKENS, MILVUS)

    assert "StatefulSet" not in objects
    assert objects["Deployment"]["matcher"]["spec"]["replicas"] == 3
    assert "PASSFRAME_GALLERY" in variables(containers(objects)["matcher"])
    assert "matcher" in objects["PodDisruptionBudget"]
    policies = objects["NetworkPolicy"]
    assert [name for name, policy in policies.items() if "19530" in str(policy)] == ["matcher"]


def test_with_nobody_named_only_passframes_own_pods_get_in():
    nobody = [f"{name}.allowFrom=null" for name in ("detector", "analyzer", "matcher")]
    objects = rendered(ISTIO, *nobody, "networkPolicy.metricsFrom=null")

    def connecting(name):
        rules = objects["NetworkPolicy"][name]["spec"]["ingress"] or []
        assert all(rule["from"] for rule in rules)  # an empty list would admit everyone
        selectors = (peer["podSelector"]["matchLabels"] for rule in rules for peer in rule["from"])
        return [labels["app.kubernetes.io/component"] for labels in selectors]

    def calling(name):
        rules = objects["AuthorizationPolicy"][name]["spec"].get("rules", [])
        sources = (source["source"] for rule in rules for source in rule.get("from", []))
        names = (principal for source in sources for principal in source["principals"])
        return [name.removeprefix("cluster.local/ns/photos/sa/passframe-") for name in names]

    callers = {"detector": ["analyzer", "matcher", "web"], "analyzer": ["web"], "matcher": ["web"], "web": []}
    for name, expected in callers.items():
        assert connecting(name) == calling(name) == expected


def test_the_dashboard_and_alerts_are_installed_unchanged():
    objects = rendered(TOKENS, MONITORING)

    dashboard = objects["ConfigMap"]["dashboard"]["data"]["passframe.json"]
    assert json.loads(dashboard) == json.loads((CHART / "monitoring/dashboard.json").read_text())
    alerts = objects["PrometheusRule"]["passframe"]["spec"]
    assert alerts == yaml.safe_load((CHART / "monitoring/alerts.yml").read_text())
