"""Reads profiles: the built-in ones, and users' own files."""

import math
import re
import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from passframe.common.errors import BadInputError
from passframe.common.profile import Profile
from passframe.common.rules import DEFAULTS, Bounds

DEFAULT_PROFILE = "icao"
_UNBOUNDED = {"min": -math.inf, "max": math.inf}
_NO_BREAK_SPACE = "\xa0"  # text copied from a web page has it for a space, and nobody can see why it fails
_FOLDER = Path(__file__).parent / "data" / "profiles"


@cache
def profile_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))


def builtin_profile(name: str) -> Profile:
    return _builtin(_known(name, profile_names()))


class Profiles:
    """What a server offers: the built-in profiles, and the files in an office's folder, by their stems."""

    def __init__(self, folder: Path | None = None) -> None:
        self._own: dict[str, Profile] = {}
        for path in sorted(folder.iterdir()) if folder else ():
            if path.suffix.lower() != ".toml" or path.name.startswith("."):
                continue
            name = path.stem.lower()
            if name in self.names:
                raise _bad(str(path), f"the name {name} is taken, so rename the file")
            self._own[name] = msgspec.structs.replace(load_profile(path), name=name)

    @property
    def names(self) -> tuple[str, ...]:
        return (*profile_names(), *self._own)

    def named(self, name: str) -> Profile:
        """Never reads a path that the caller chose, so it may be given a request's text."""
        known = _known(name, self.names)
        return self._own.get(known) or _builtin(known)


def load_profile(profile: str | Path | Profile) -> Profile:
    """A built-in profile by name, or the user's own by the path of its TOML file."""
    if isinstance(profile, Profile):
        return profile
    path = Path(profile)
    if isinstance(profile, str) and not path.suffix and path.name == profile:
        return builtin_profile(profile)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise _bad(str(path), error) from error
    return parse_profile(text, path.stem, origin=str(path))


def parse_profile(text: str, name: str = "custom", origin: str = "in the request") -> Profile:
    """Read a profile's TOML. `name` serves where the text gives none."""
    try:
        return msgspec.convert(_fields(text.replace(_NO_BREAK_SPACE, " "), name), Profile, strict=False)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise _bad(origin, error) from error


def profile_text(profile: Profile) -> str:
    """TOML that reads back as the same profile. It is ASCII, so no locale can spoil it."""
    text = msgspec.toml.encode(profile).decode()
    return re.sub(r"[^\x00-\x7f]", lambda found: f"\\U{ord(found[0]):08X}", text)


@cache
def _builtin(name: str) -> Profile:
    return parse_profile(_text(name), name)


def _text(name: str) -> str:
    return (_FOLDER / f"{name}.toml").read_text(encoding="utf-8")


def _fields(text: str, name: str) -> dict[str, Any]:
    own = {"name": name} | tomllib.loads(text)
    inherited = {}
    if "extends" in own:
        parent = _known(str(own.pop("extends")), profile_names())
        inherited = _fields(_text(parent), parent)
    if "crop" in own:  # its keys only make sense together, so that table is replaced whole
        inherited.pop("crop", None)
    if "file" in own:  # an office's own limits on a file are for its crop, unless it says otherwise
        inherited.get("file", {}).pop("uncropped", None)
    fields: dict[str, Any] = _merged(inherited, own)
    _require_bounds(fields.get("limits"))
    _settle_keyed_limits(fields)
    return fields


def _merged(inherited: Any, own: Any) -> Any:
    """Tables merge key by key, so a limit that gives only `max` keeps its `min`. An empty limit clears."""
    if not (isinstance(inherited, dict) and isinstance(own, dict)):
        return own
    if not own and inherited.keys() & _UNBOUNDED:
        return own
    return inherited | {key: _merged(inherited.get(key), value) for key, value in own.items()}


def _require_bounds(limits: Any) -> None:
    """Each on its own, since msgspec's errors do not name the keys of a dictionary."""
    for check, measures in limits.items() if isinstance(limits, dict) else ():
        for measure, bounds in measures.items() if isinstance(measures, dict) else ():
            try:
                msgspec.convert(bounds, Bounds, strict=False)
            except msgspec.ValidationError as error:
                raise msgspec.ValidationError(
                    f"limits.{check}.{measure} must be like {{ min = 1, max = 2 }}: {error}"
                ) from None


def _settle_keyed_limits(fields: dict[str, Any]) -> None:
    """Keep each limit of `geometry` and `file` there alone, where the crop's planner reads it too."""
    for check, defaults in DEFAULTS.items():
        for measure, default in defaults.items():
            table, _, key = default.key.partition(".")
            if table not in ("geometry", "file"):
                continue
            with suppress(AttributeError, KeyError, TypeError):  # a misshapen table is named when converted
                given = fields.get("limits", {}).get(check, {}).get(measure, {})
                moved = {bound: given.pop(bound) for bound in _UNBOUNDED if bound in given}
                bounds = fields[table].get(key, {}) | moved
                if bounds:
                    fields[table][key] = {
                        bound: value for bound, value in bounds.items() if value != _UNBOUNDED.get(bound)
                    }


def _known(name: str, names: tuple[str, ...]) -> str:
    if (key := name.strip().lower()) in names:
        return key
    raise BadInputError(
        "UNKNOWN_PROFILE",
        f"There is no profile {name[:64]!r}.",
        f"Choose one of {', '.join(names)}, or give a .toml file of your own.",
    )


def _bad(origin: str, error: Exception | str) -> BadInputError:
    return BadInputError(
        "BAD_PROFILE",
        f"The profile {origin} cannot be used: {error}.",
        "`passframe profiles icao` prints one in full. `min = -inf` or `max = inf` drops an inherited bound.",
    )
