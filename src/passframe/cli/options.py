"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

if TYPE_CHECKING:
    from passframe.common.face import Eyes

Command: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Command], Command]

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def setting(flag: str, **attributes: Any) -> Decorator:
    """An option that is also a PASSFRAME_* variable."""
    variable = "PASSFRAME_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, envvar=variable, show_envvar=True, **attributes)


def together(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda done, add: add(done), reversed(decorators), command)


def _parse_eyes(context: click.Context, parameter: click.Parameter, text: str | None) -> "Eyes | None":
    if text is None:
        return None
    from passframe.common.face import Eyes

    try:
        x1, y1, x2, y2 = map(float, text.split(","))
    except ValueError:
        raise click.BadParameter("give four numbers, such as 151,240,263,241") from None
    return Eyes.marked((x1, y1), (x2, y2))


paths = click.argument("paths", metavar="PATH...", nargs=-1, required=True)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
jobs = click.option("--jobs", type=click.IntRange(1), help="Photos to work on at once.  [default: the cores]")
model_dir = setting(
    "--model-dir", type=FOLDER, help="Where the models are kept.  [default: the user's cache]"
)
profile = click.option(
    "--profile",
    default="icao",
    metavar="NAME",
    help="A name from `passframe profiles`, or your own .toml file.",
)
lang = setting("--lang", default="en", metavar="en|fr|es|ar", help="The language of the advice.")
strict = click.option(
    "--strict", is_flag=True, help="Unless the photo passes, write nothing and exit with 1."
)
detection = together(
    click.option(
        "--eyes", metavar="X1,Y1,X2,Y2", callback=_parse_eyes, help="The eye centres, when no face is found."
    ),
    click.option(
        "--engine",
        type=click.Choice(["landmarks", "cascade"]),
        default="landmarks",
        help="`cascade` needs no download, but measures less.",
    ),
)
credentials = together(
    setting("--token", help="Bearer token for the service that is called."),
    setting("--tls-ca", type=EXISTING_FILE, help="CA certificate of the service that is called."),
    setting("--tls-cert", type=EXISTING_FILE, help="Own TLS certificate."),
    setting("--tls-key", type=EXISTING_FILE, help="Own TLS private key."),
)


def service(name: str) -> Decorator:
    """Add `--NAME ADDRESS` and its credentials. The command receives `NAME` as a Remote, or None."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_remote(**values: Any) -> Any:
            from passframe.common.remote import Remote

            access = {key: values.pop(key) for key in ("token", "tls_ca", "tls_cert", "tls_key")}
            return command(**values | {name: Remote(values[name], **access) if values[name] else None})

        address = setting(f"--{name}", metavar="ADDRESS", help=f"Use the {name} that runs there.")
        return together(address, credentials)(with_remote)

    return decorate


def refuse_overwriting(photo: str, output: Path) -> None:
    if output.exists() and Path(photo).exists() and output.samefile(photo):
        raise click.UsageError(f"{output} is the input itself. Choose another name, to keep the original.")
