"""`passframe models`."""

from pathlib import Path

import click

from passframe.cli import options
from passframe.cli.output import note, printable, say
from passframe.common.errors import SetupError


@click.group()
def models() -> None:
    """Manage the pretrained face models."""


@models.command()
@click.option(
    "--resnet/--no-resnet",
    "with_resnet",
    default=None,
    help="Insist on the resnet encoder's model (21 MB), or leave it out.  [default: fetch it if possible]",
)
@options.model_dir
def fetch(with_resnet: bool | None, model_dir: Path | None) -> None:
    """Download the models and check their hashes. Copy the folder to sites that are offline."""
    from passframe.common.model_files import fetch_models
    from passframe.services.matcher.encoders import resnet

    folder = fetch_models(model_dir)
    try:
        if with_resnet is not False:
            resnet.onnx_model(folder)
    except SetupError as error:
        if with_resnet:
            raise
        note(f"{error.cause} Without it, new galleries get the weaker eigenface encoder.")
    say(f"The models are in {printable(str(folder))}")
