"""`check --html`: one file that needs nothing else. It grows a line a photo, and its script lays it out."""

import base64
import hashlib
import html
import json
import re
import zlib
from datetime import datetime
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, TextIO

import msgspec

from passframe.common.errors import PassframeError
from passframe.common.profile import Profile

if TYPE_CHECKING:
    from passframe.common.detection import Photo
    from passframe.common.report import Report

_FILES = Path(__file__).parent.parent / "web" / "data"
_STYLES = ("shared/base.css", "shared/findings.css", "report/report.css")
_MODULES = ("shared/dom.js", "shared/findings.js", "shared/picture.js", "report/report.js")
_THUMBNAIL_SIDE, _THUMBNAIL_QUALITY = 240, 50  # about 5 kB


def html_entry(photo: "Photo", report: "Report", profile: Profile) -> dict[str, object]:
    """A photo's part of the report. Workers make it, and the parent only writes it."""
    from passframe.overlay import preview_url
    from passframe.overlay_shapes import overlay_shapes
    from passframe.report_json import report_json

    detail = msgspec.json.encode({**report_json(report), "overlay": overlay_shapes(report, profile)})
    return {
        "verdict": report.verdict.value,
        "problems": {finding.check: finding.outcome.value for finding in report.problems},
        "thumbnail": preview_url(photo, _THUMBNAIL_SIDE, _THUMBNAIL_QUALITY),
        "detail": base64.b64encode(zlib.compress(detail)).decode(),  # unpacked only when it is looked at
    }


class HtmlReport:
    def __init__(self, file: TextIO, profile: Profile, crop: bool, expected: int) -> None:
        self._file = file
        style = "".join(map(_text, _STYLES))
        # The page's own modules, joined into one: a lone file has nowhere to import from.
        script = re.sub(r"^import [^;]*;\n", "", "".join(map(_text, _MODULES)), flags=re.M)
        judged = "judged as cropped" if crop else "judged as submitted"
        about = f"{profile.title} · {judged} · {datetime.now().astimezone():%d %B %Y, %H:%M %Z}"
        page = Template(_text("report/report.html")).substitute(
            style=style,
            script=script,
            style_hash=_hash(style),
            script_hash=_hash(script),
            about=html.escape(about),
            expected=expected,
        )
        file.write(page)

    def add(self, name: str, entry: dict[str, object] | PassframeError) -> None:
        if isinstance(entry, PassframeError):
            entry = {"verdict": "error", "problems": {}, "cause": entry.cause, "remedy": entry.remedy}
        text = json.dumps({"file": name, **entry}).replace("<", r"\u003c")  # or a name could end the element
        self._file.write(f'<script type="application/json" class="photo">{text}</script>\n')


def _text(name: str) -> str:
    return (_FILES / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
