"""The languages of advice and of the pages, from gettext catalogues. English is the source."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeAlias

from passframe.common.errors import BadInputError

Translate: TypeAlias = Callable[[str], str]

CATALOGUES = Path(__file__).parent / "data" / "locale"
DEFAULT_LANGUAGE = "en"
LANGUAGES = (DEFAULT_LANGUAGE, *sorted(path.stem for path in CATALOGUES.glob("*.po")))


def known_language(tag: str) -> str:
    """The language of a tag such as "fr" or "fr-CA". No tag means English."""
    if (lang := _primary(tag) or DEFAULT_LANGUAGE) not in LANGUAGES:
        cause = f"There is no advice in the language {tag[:35]!r}."
        raise BadInputError("UNKNOWN_LANGUAGE", cause, f"Choose one of {', '.join(LANGUAGES)}.")
    return lang


@cache
def catalogue(lang: str) -> dict[str, str]:
    """Each English text's translation."""
    if lang == DEFAULT_LANGUAGE:
        return {}
    import polib

    entries = polib.pofile(str(CATALOGUES / f"{lang}.po")).translated_entries()
    return {entry.msgid: entry.msgstr for entry in entries}


def translator(lang: str) -> Translate:
    """A text that the catalogue lacks stays in English."""
    texts = catalogue(lang)
    return lambda text: texts.get(text, text)


def _primary(tag: str) -> str:
    return tag.strip().replace("_", "-").partition("-")[0].lower()
