"""`passframe protos`."""

from pathlib import Path

import click


@click.command()
def protos() -> None:
    """Print the folder of .proto files, from which to generate a client in any language."""
    click.echo((Path(__file__).parents[1] / "data" / "protos").resolve())
