"""The entry point. A command's module loads only when that command runs."""

import importlib
import io
import sys
from typing import Any

import click

from passframe.common.errors import PassframeError

# Each command: "module:function" under passframe.cli.
_COMMANDS = {
    "check": "check:check",
    "crop": "crop:crop",
    "export": "export:export",
    "inspect": "inspect:inspect",
    "quality": "quality:quality",
    "evaluate": "evaluate:evaluate",
    "enroll": "enroll:enroll",
    "identify": "identify:identify",
    "verify": "verify:verify",
    "gallery": "gallery:gallery",
    "dicom": "dicom:dicom",
    "basis": "basis:basis",
    "profiles": "profiles:profiles",
    "models": "models:models",
    "protos": "protos:protos",
    "serve": "serve:serve",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(importlib.import_module(f"passframe.cli.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        from passframe.cli.output import printable
        from passframe.common.processes import prepare_process, require_supported_platform

        prepare_process()
        try:
            require_supported_platform()
            return super().invoke(ctx)
        except PassframeError as error:
            message = f"{error} [{error.reason}]"
        except KeyboardInterrupt:
            # Not click's status 1, which a script would take for a finished run with a review.
            click.echo("\nInterrupted.", err=True)
            raise SystemExit(130) from None
        except BrokenPipeError:
            raise  # click ends quietly when the reader has gone
        except OSError as error:
            message = f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
        click.echo(f"Error: {printable(message)}", err=True)
        raise SystemExit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="passframe")
def main() -> None:
    """Check, crop and match passport and visa photos.

    Exit status: 0 done; 1 `check` found a review or a fail; 2 bad usage or an unreadable input.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # any file name must print on any terminal
