"""Rewrites lines of common/data/limits.toml, and makes docs/limits.md from that file.

After an edit by hand, `python -m training.limits` brings the page up to date. `training.limits.refit`
fits the limits to photos.
"""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path

from passframe.common.rules import LIMITS_FILE, Default, read_defaults, rule_of

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"
_TABLE = "| Check | Measures and limits |\n|---|---|\n"


def write_limits(changes: Mapping[str, Mapping[str, object]], file: Path = LIMITS_FILE) -> None:
    """Set fields of measures, as in `{"contrast.span": {"max": 181.5, "band": 9, "source": "..."}}`.

    Other fields and lines stay as they are, and None removes a field. This process keeps the old limits.
    """
    lines = file.read_text(encoding="utf-8").splitlines()
    rows = {line.partition(" ")[0]: row for row, line in enumerate(lines)}
    for name, fields in changes.items():
        check, measure = name.split(".")
        entry = tomllib.loads(lines[rows[name]])[check][measure] | fields
        in_order = {key: entry.pop(key) for key in Default.__struct_fields__ if key in entry}
        lines[rows[name]] = f"{name} = {_inline(in_order | entry)}"
    text = "\n".join(lines) + "\n"
    read_defaults(text)  # a misspelt field would stop the product from starting
    file.write_text(text, encoding="utf-8")
    if file == LIMITS_FILE:
        write_page()


def limits_page() -> str:
    """The page as it should be: its own introduction, then the table."""
    introduction = PAGE.read_text(encoding="utf-8").partition(_TABLE)[0]
    rows = (
        f"| `{check}` | {'; '.join(_measure(name, default) for name, default in defaults.items())} |\n"
        for check, defaults in read_defaults(LIMITS_FILE.read_text(encoding="utf-8")).items()
    )
    return introduction + _TABLE + "".join(rows)


def write_page() -> None:
    PAGE.write_text(limits_page(), encoding="utf-8")


def _measure(name: str, default: Default) -> str:
    if default.key:
        return f"`{name}`"
    limit, band = rule_of(default)
    bounds = str(limit).replace("at least", "≥").replace("at most", "≤")
    return f"`{name}` {bounds} ± {band:g}" if band else f"`{name}` {bounds}"


def _inline(value: object) -> str:
    """TOML on one line. Four digits are more than any fit can vouch for."""
    if isinstance(value, Mapping):
        fields = (f"{key} = {_inline(own)}" for key, own in value.items() if own is not None)
        return f"{{ {', '.join(fields)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else f"{value:.4g}"
