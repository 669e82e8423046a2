"""The languages of advice and of the pages, from gettext catalogues. English is the source."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeAlias

from passframe.common.errors import BadInputError

Translate: TypeAlias = Callable[[str], str]

CATALOGUES = Path(__file__).parent / "data" / "locale"
DEFAULT_LANGUAGE = "en"
LANGUAGES = (DEFAULT_LANGUAGE, *sorted(path.parent.name for path in CATALOGUES.glob("*/LC_MESSAGES")))
RIGHT_TO_LEFT = ("ar", "fa", "he", "ur")


def known_language(tag: str) -> str:
    """The language of a tag such as "fr" or "fr-CA". No tag means English."""
    if (lang := _primary(tag) or DEFAULT_LANGUAGE) not in LANGUAGES:
        cause = f"There is no advice in the language {tag[:35]!r}."
        raise BadInputError("UNKNOWN_LANGUAGE", cause, f"Choose one of {', '.join(LANGUAGES)}.")
    return lang


def preferred_language(accept_language: str) -> str:
    """The best of ours for an Accept-Language header; English where it accepts none."""
    weights: dict[str, float] = {}
    for choice in accept_language.split(","):
        tag, _, weight = choice.replace(" ", "").lower().partition(";q=")
        with suppress(ValueError):
            weights[_primary(tag)] = max(float(weight or 1), weights.get(_primary(tag), 0))
    accepted = [lang for lang, weight in weights.items() if lang in LANGUAGES and weight > 0]
    return max(accepted, key=weights.__getitem__, default=DEFAULT_LANGUAGE)


def catalogue_file(lang: str, domain: str) -> Path:
    return CATALOGUES / lang / "LC_MESSAGES" / f"{domain}.po"


@cache
def catalogue(lang: str, domain: str) -> dict[str, list[str]]:
    """Each English text's translation: one form, or all the plural ones in the language's order."""
    if not catalogue_file(lang, domain).exists():
        return {}
    import polib

    entries = polib.pofile(str(catalogue_file(lang, domain))).translated_entries()
    return {entry.msgid: list(entry.msgstr_plural.values()) or [entry.msgstr] for entry in entries}


def translator(lang: str) -> Translate:
    """For titles and advice. A text that the catalogue lacks stays in English."""
    texts = catalogue(lang, "checks")
    return lambda text: texts.get(text, [text])[0]


def browser_words(lang: str, *domains: str) -> dict[str, object]:
    """What shared/words.js needs."""
    texts = {text: forms for domain in domains for text, forms in catalogue(lang, domain).items()}
    return {
        "lang": lang,
        "dir": "rtl" if lang in RIGHT_TO_LEFT else "ltr",
        "languages": LANGUAGES,
        "texts": texts,
    }


def _primary(tag: str) -> str:
    return tag.strip().replace("_", "-").partition("-")[0].lower()
