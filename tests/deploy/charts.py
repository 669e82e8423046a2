"""The chart, as Helm renders it."""

import yaml

from tests.deploy.programs import CHART, run

IMAGES = "image.prefix=registry.example/passframe"
TOKENS = "auth.tokensSecret=tokens"
MUTUAL_TLS = "auth.mutualTls=true,tls.secret=tls"
MILVUS = "matcher.replicas=3,matcher.milvus.secret=milvus,matcher.milvus.egress[0].ports[0].port=19530"
MILVUS_TLS = "matcher.milvus.tls.secret=milvus-tls,matcher.milvus.tls.mutual=true"
MOSIP = (
    "mosip.enabled=true,mosip.broker=stomp://activemq:61613,mosip.origins={http://datashare,https://mosip.example},"
    "mosip.secret=mosip,mosip.filesSecret=partner,mosip.egress[0].ports[0].port=61613"
)
ISTIO = "auth.mesh=true,istio.enabled=true"
MONITORING = "monitoring.serviceMonitor=true,monitoring.alerts=true,monitoring.dashboard=true"


def template(*settings, release="passframe", status=0):
    chosen = [f"--set={setting}" for setting in (IMAGES, *settings)]
    return run("helm", "template", release, CHART, "--namespace=photos", *chosen, status=status)


def rendered(*settings, release="passframe"):
    """The objects, by kind and then by component."""
    objects = {}
    for each in filter(None, yaml.safe_load_all(template(*settings, release=release).stdout)):
        name = each["metadata"]["name"].removeprefix(f"{release}-")
        objects.setdefault(each["kind"], {})[name] = each
    return objects


def containers(objects):
    workloads = objects["Deployment"] | objects.get("StatefulSet", {})
    return {name: each["spec"]["template"]["spec"]["containers"][0] for name, each in workloads.items()}


def variables(container):
    return {entry["name"]: entry.get("value") for entry in container["env"]}
