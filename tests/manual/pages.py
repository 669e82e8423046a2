"""The README, the changelog and the manual, as text and as code blocks."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
_FENCED = re.compile(r"^```(\w*)\n(.*?)^```\n", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Block:
    language: str
    code: str
    file_name: str | None  # the last file of that language that the page has named


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose_of(page):
    return _FENCED.sub("", text_of(page))


def blocks_of(page):
    text = text_of(page)
    for found in _FENCED.finditer(text):
        names = re.findall(rf"`(\w+\.{found[1]})`", text[: found.start()])
        yield Block(found[1], found[2], names[-1] if names else None)
