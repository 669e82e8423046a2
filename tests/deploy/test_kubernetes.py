"""The chart on a real API server. There is no node, so no pod runs."""

import json
import shlex
import ssl
import urllib.request
from functools import partial

import pytest
import yaml

from tests.certificates import issue
from tests.deploy.charts import IMAGES, ISTIO, MILVUS, MONITORING, MOSIP, MUTUAL_TLS, TOKENS, rendered
from tests.deploy.programs import CHART, fetch, free_port, run, running

TOKEN = "administrator-0123456789"
FOREIGN = ("istio.io", "coreos.com")  # their definitions come with their operators


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Runs kubectl or helm in a namespace that holds pods to the "restricted" security standard."""
    folder = tmp_path_factory.mktemp("cluster")
    tls, port = issue(folder), free_port()
    server, etcd, peer = f"https://127.0.0.1:{port}", *(f"http://127.0.0.1:{free_port()}" for _ in range(2))
    (folder / "users").write_text(f"{TOKEN},admin,admin,system:masters")
    config = {
        "clusters": [{"name": "test", "cluster": {"server": server, "certificate-authority": str(tls.ca)}}],
        "users": [{"name": "test", "user": {"token": TOKEN}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "photos"}}],
        "current-context": "test",
    }
    (folder / "kubeconfig").write_text(json.dumps(config))

    def client(name, *arguments, **options):
        own = {"HOME": str(folder)}  # no variable of the user's can point these at a real cluster
        return run(name, "--kubeconfig", folder / "kubeconfig", *arguments, env=own, **options)

    readiness = urllib.request.Request(f"{server}/readyz", headers={"Authorization": f"Bearer {TOKEN}"})
    with (
        running(
            "etcd",
            f"--data-dir={folder}/etcd",
            f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
            folder=folder,
            ready=partial(fetch, f"{etcd}/health"),
        ),
        running(
            "kube-apiserver",
            f"--etcd-servers={etcd}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={port}",
            f"--tls-cert-file={tls.cert}",
            f"--tls-private-key-file={tls.key}",
            f"--token-auth-file={folder}/users",
            "--authorization-mode=RBAC",
            f"--service-account-issuer={server}",
            f"--service-account-key-file={tls.key}",
            f"--service-account-signing-key-file={tls.key}",
            "--service-cluster-ip-range=10.0.0.0/24",
            folder=folder,
            ready=partial(fetch, readiness, context=ssl.create_default_context(cafile=tls.ca)),
        ),
    ):
        client("kubectl", "create", "namespace", "photos")
        client("kubectl", "label", "namespace", "photos", "pod-security.kubernetes.io/warn=restricted")
        yield client


def dry_run(cluster, objects, status=0):
    strictly = "--dry-run=server", "--validate=strict", "--warnings-as-errors"
    return cluster("kubectl", "create", *strictly, "-f-", input=yaml.safe_dump_all(objects), status=status)


@pytest.mark.parametrize(
    ("release", "settings"),
    [
        ("tokens", (TOKENS, MONITORING, "web.hosts={photos.example}", "detector.env.PASSFRAME_QUEUE=4")),
        ("tls", (TOKENS, MOSIP, "tls.secret=tls", "matcher.volume.storageClass=encrypted")),
        ("mesh", (ISTIO, "web.enabled=false", "detector.autoscaling.enabled=false")),
        ("a" * 53, (MUTUAL_TLS, MILVUS)),
    ],
    ids=["tokens", "tls", "mesh", "milvus-and-longest-name"],
)
def test_core_objects_pass_a_server_side_dry_run(cluster, release, settings):
    everything = [each for kind in rendered(*settings, release=release).values() for each in kind.values()]
    objects = [each for each in everything if not any(group in each["apiVersion"] for group in FOREIGN)]

    assert dry_run(cluster, objects).stdout.count("created (server dry run)") == len(objects) >= 15


def test_the_dry_run_would_notice_a_pod_that_may_run_as_root(cluster):
    detector = rendered(TOKENS)["Deployment"]["detector"]
    del detector["spec"]["template"]["spec"]["securityContext"]

    assert "runAsNonRoot" in dry_run(cluster, [detector], status=1).stderr


def test_a_release_installs_and_upgrades_from_tokens_to_mutual_tls(cluster):
    notes = cluster("helm", "install", "live", CHART, f"--set={IMAGES},{TOKENS}").stdout
    assert "unencrypted" in notes

    cluster("helm", "upgrade", "live", CHART, f"--set={IMAGES},{MUTUAL_TLS},image.tag=next")

    matcher = cluster("kubectl", "get", "statefulset", "live-passframe-matcher", "-oyaml").stdout
    assert "passframe-matcher:next" in matcher
    assert "PASSFRAME_TLS_CLIENT_CA" in matcher


@pytest.fixture(scope="module")
def growable(cluster):
    """The settings for a volume whose class allows expansion."""
    kind = {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "growable"}}
    details = {"provisioner": "storage.example", "allowVolumeExpansion": True}
    cluster("kubectl", "create", "-f-", input=json.dumps(kind | details))
    return f"--set={IMAGES},{TOKENS},matcher.volume.storageClass=growable"


def bind(cluster, claim):
    """As a provisioner would. Only a bound claim can grow."""
    cluster("kubectl", "patch", "pvc", claim, "--subresource=status", '--patch={"status":{"phase":"Bound"}}')


def size_of(cluster, claim):
    return cluster("kubectl", "get", "pvc", claim, "-ojsonpath={.spec.resources.requests.storage}").stdout


def test_an_upgrade_grows_the_gallerys_volume_and_uninstalling_keeps_it(cluster, growable):
    claim = "gallery-grown-passframe-matcher-0"
    cluster("helm", "install", "grown", CHART, growable, "--set=matcher.volume.size=5Gi")
    bind(cluster, claim)

    cluster("helm", "upgrade", "grown", CHART, growable, "--set=matcher.volume.size=50Gi")
    cluster("helm", "uninstall", "grown")

    assert size_of(cluster, claim) == "50Gi"


def test_a_claim_that_the_chart_did_not_make_is_kept_and_grows_by_the_printed_command(cluster, growable):
    settings = TOKENS, "matcher.volume.storageClass=growable"
    [claim] = rendered(*settings, release="old")["PersistentVolumeClaim"].values()
    name = claim["metadata"]["name"]
    cluster("kubectl", "create", "-f-", input=json.dumps(claim))
    bind(cluster, name)
    cluster("helm", "install", "old", CHART, growable)
    larger = "helm", "upgrade", "old", CHART, growable, "--set=matcher.volume.size=50Gi"

    advice = cluster(*larger, status=1).stderr
    cluster(*shlex.split(advice.partition("first run: ")[2].splitlines()[0]))
    cluster(*larger)

    assert size_of(cluster, name) == "50Gi"
