"""Options that the commands on a gallery share."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import click
from click.core import ParameterSource

from passframe.cli import options
from passframe.cli.options import Command

if TYPE_CHECKING:
    from passframe.gallery import Gallery

Place: TypeAlias = "Callable[..., Gallery]"  # takes `encoder`; a worker process can be sent one

_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
# Their defaults are the matcher's, which is not imported for the sake of a help text.
_RATES = options.together(
    options.setting(
        "--false-alarm-rate",
        type=_SHARE,
        help="The share of strangers who may get `match`.  [default: 0.001]",
    ),
    options.setting(
        "--review-rate", type=_SHARE, help="The share who may get `match` or `review`.  [default: 0.03]"
    ),
)


def rates(command: Command) -> Command:
    """Add the two rates. The command receives `rates`: those that were given, as keyword arguments."""

    @functools.wraps(command)
    def with_rates(**values: Any) -> Any:
        given = {name: values.pop(name) for name in ("false_alarm_rate", "review_rate")}
        return command(rates={name: rate for name, rate in given.items() if rate}, **values)

    return _RATES(with_rates)


def encoder(purpose: str, required: bool = False) -> options.Decorator:
    names = "a built-in name such as resnet or eigenface, or the path of your own basis or model descriptor"
    return click.option("--encoder", metavar="NAME", required=required, help=f"{purpose}: {names}.")


def place(command: Command) -> Command:
    """Add `--gallery` and `--matcher`. The command receives `place`, a Place."""

    @functools.wraps(command)
    def with_place(gallery: str | None, matcher: Any, model_dir: Any, **values: Any) -> Any:
        return command(place=place_of(gallery, matcher, model_dir), **values)

    return place_options(with_place)


def place_options(command: Command) -> Command:
    folder = options.setting("--gallery", metavar="DIR", help="The gallery's folder, or its Milvus URI.")
    return options.together(folder, options.model_dir, options.service("matcher"))(command)


def is_typed(option: str) -> bool:
    """Whether it is on the command line, and not only in the environment."""
    return click.get_current_context().get_parameter_source(option) is ParameterSource.COMMANDLINE


def place_of(gallery: str | None, matcher: Any, model_dir: Any) -> Place:
    from passframe.gallery import Gallery

    if is_typed("gallery") != is_typed("matcher"):  # what was typed beats the other's variable
        gallery, matcher = (gallery, None) if is_typed("gallery") else (None, matcher)
    if bool(gallery) == bool(matcher):
        raise click.UsageError("Give either --gallery DIR or --matcher ADDRESS.")
    return functools.partial(Gallery, gallery or None, matcher=matcher, model_dir=model_dir)
