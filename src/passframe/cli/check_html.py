"""`check --html`: one file that needs nothing else. It grows a line a photo, and its script lays it out."""

import base64
import hashlib
import json
import re
import zlib
from datetime import datetime
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, TextIO

import msgspec

from passframe.common.errors import PassframeError
from passframe.common.language import browser_words
from passframe.common.profile import Profile
from passframe.report_json import PROVENANCE, report_json

if TYPE_CHECKING:
    from passframe.common.detection import Photo
    from passframe.common.report import Report

_FILES = Path(__file__).parent.parent / "web" / "data"
_STYLES = ("shared/base.css", "shared/findings.css", "report/report.css")
_MODULES = ("shared/words.js", "shared/dom.js", "shared/findings.js", "shared/picture.js", "report/report.js")
_THUMBNAIL_SIDE, _THUMBNAIL_QUALITY = 240, 50  # about 5 kB


def html_entry(photo: "Photo", report: "Report", profile: Profile) -> dict[str, object]:
    """A photo's part of the report. Workers make it, and the parent only writes it."""
    from passframe.overlay import preview_url
    from passframe.overlay_shapes import overlay_shapes

    detail = msgspec.json.encode({**report_json(report), "overlay": overlay_shapes(report, profile)})
    return {
        "verdict": report.verdict.value,
        "readiness": report.readiness.value,
        "problems": [[finding.fault, finding.outcome.value] for finding in report.problems],
        **{key: getattr(report, key) for key in PROVENANCE},
        "thumbnail": preview_url(photo, _THUMBNAIL_SIDE, _THUMBNAIL_QUALITY),
        "detail": base64.b64encode(zlib.compress(detail)).decode(),  # unpacked only when it is looked at
    }


class HtmlReport:
    def __init__(self, file: TextIO, profile: Profile, crop: bool, expected: int, lang: str) -> None:
        self._file = file
        style = "".join(map(_text, _STYLES))
        # The page's own modules, joined into one: a lone file has nowhere to import from.
        script = re.sub(r"^import [^;]*;\n", "", "".join(map(_text, _MODULES)), flags=re.M)
        made = datetime.now().astimezone().isoformat(timespec="seconds")
        batch = {
            "title": profile.title,
            "crop": crop,
            "made": made,
            "expected": expected,
            "child": profile.for_children,
        }
        words = browser_words(lang, "report")
        page = Template(_text("report/report.html")).substitute(
            style=style,
            script=script,
            style_hash=_hash(style),
            script_hash=_hash(script),
            lang=lang,
            dir=words["dir"],
            batch=_embedded(batch | {"words": words}),
        )
        file.write(page)

    def add(self, name: str, entry: dict[str, object] | PassframeError) -> None:
        if isinstance(entry, PassframeError):
            entry = {"verdict": "error", "problems": [], "cause": entry.cause, "remedy": entry.remedy}
        text = _embedded({"file": name, **entry})
        self._file.write(f'<script type="application/json" class="photo">{text}</script>\n')


def _embedded(content: dict[str, object]) -> str:
    return json.dumps(content).replace("<", r"\u003c")  # or a name could end the element


def _text(name: str) -> str:
    return (_FILES / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
