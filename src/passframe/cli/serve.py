"""`passframe serve`."""

import os
from typing import Any

import click

from passframe.cli import options
from passframe.cli.mosip_options import mosip_options
from passframe.cli.options import EXISTING_FILE, Decorator, setting
from passframe.common.workers.limits import Limits

_PORT = click.IntRange(0, 65535)
_SERVICES = ("detector", "analyzer", "matcher", "web")


def _ports(name: str, grpc_port: int, metrics_port: int) -> Decorator:
    # Not NAME_PORT: Kubernetes sets PASSFRAME_DETECTOR_PORT itself for a Service of that name.
    return options.together(
        setting(f"--{name}-grpc-port", type=_PORT, default=grpc_port),
        setting(f"--{name}-metrics-port", type=_PORT, default=metrics_port),
    )


def _variable(flag: str, **attributes: Any) -> Decorator:
    """An option for a variable that the workers and the other commands read too."""

    def export(context: click.Context, parameter: click.Parameter, value: object) -> None:
        if value is not None:
            os.environ[str(parameter.envvar)] = str(value)

    return setting(flag, expose_value=False, callback=export, **attributes)


@click.command()
@click.argument("services", nargs=-1, type=click.Choice([*_SERVICES, "mosip"]), envvar="PASSFRAME_SERVICES")
@setting("--gallery", metavar="DIR", help="The matcher's gallery.  [default: in the user's data folder]")
@setting("--encoder", metavar="NAME", help="For a gallery that must be created.  [default: resnet]")
@_variable("--milvus-ca", type=EXISTING_FILE, help="The CA that signed Milvus's certificate.")
@_variable("--milvus-cert", type=EXISTING_FILE, help="The certificate to show to Milvus.")
@_variable("--milvus-key", type=EXISTING_FILE, help="Its private key.")
@setting("--profiles", type=options.EXISTING_FOLDER, help="The office's own profiles, offered by name.")
@setting("--host", default="127.0.0.1", help="Where to listen. Beyond loopback, callers must authenticate.")
@_ports("detector", 50051, 9101)
@_ports("analyzer", 50052, 9102)
@_ports("matcher", 50053, 9103)
@setting("--http-port", type=_PORT, default=8080, help="The page's port. For any port, 0 picks a free one.")
@setting("--allowed-hosts", metavar="NAME,...", default="", help="The page's names, besides its address.")
@setting("--detector", metavar="ADDRESS", help="A detector that runs apart.  [default: 127.0.0.1:50051]")
@setting("--analyzer", metavar="ADDRESS", help="The same, for the page.  [default: 127.0.0.1:50052]")
@setting("--matcher", metavar="ADDRESS", help="The same, for the page and mosip.  [default: 127.0.0.1:50053]")
@setting("--tokens-file", type=EXISTING_FILE, help="The bearer tokens that callers need, with their roles.")
@setting("--tls-client-ca", type=EXISTING_FILE, help="Require callers' certificates, signed by this CA.")
@setting("--mesh-auth", is_flag=True, help="State that a service mesh authenticates callers.")
@options.credentials
@setting("--workers", type=click.IntRange(1), help="Processes that work on photos.  [default: the cores]")
@_variable(
    "--decode-seconds",
    type=float,
    default=Limits.decode_seconds,
    help="Processor time to decode a small file; a larger one gets more.",
)
@_variable("--worker-memory", type=float, default=Limits.memory_mb, help="Megabytes that a worker may use.")
@setting("--queue", type=click.IntRange(0), default=16, help="Calls that may wait, for each worker.")
@setting(
    "--drain-delay", type=click.FloatRange(0), default=0.0, help="Seconds to go on serving after SIGTERM."
)
@setting("--grace", type=click.FloatRange(0), default=20.0, help="Seconds then given to unfinished calls.")
@setting("--log-level", type=click.Choice(["info", "warning", "error"], case_sensitive=False), default="info")
@options.model_dir
@mosip_options
def serve(services: tuple[str, ...], **values: Any) -> None:
    """Run the named services; with none named, all but `mosip`, which is a face ABIS on MOSIP's queues."""
    from passframe.mosip.settings import MosipSettings
    from passframe.serve import Settings, serve

    ports = {
        name: (values.pop(f"{name}_grpc_port"), values.pop(f"{name}_metrics_port")) for name in _SERVICES[:3]
    }
    mosip = {
        name.removeprefix("mosip_"): values.pop(name) for name in list(values) if name.startswith("mosip_")
    }
    serve(
        Settings(
            services=frozenset(services or _SERVICES), ports=ports, mosip=MosipSettings(**mosip), **values
        )
    )
