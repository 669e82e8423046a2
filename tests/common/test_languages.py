import re
import subprocess

import pytest

from passframe.common.errors import BadInputError
from passframe.common.language import (
    LANGUAGES,
    browser_words,
    catalogue,
    catalogue_file,
    known_language,
    preferred_language,
    translator,
)
from passframe.services.analyzer.registry import CHECKS
from tests.support import program
from tools.catalogues import ADVICE_PAGE, DOMAINS, advice_page, all_advice, texts_of, updated

CATALOGUES = [(lang, domain) for lang in LANGUAGES[1:] for domain in DOMAINS]
every_catalogue = pytest.mark.parametrize(("lang", "domain"), CATALOGUES)


def placeholders(text):
    return set(re.findall(r"\{[^}]*\}?", text))


def test_there_are_four_languages():
    assert set(LANGUAGES) >= {"en", "fr", "es", "ar"}


@every_catalogue
def test_no_text_lacks_a_translation(lang, domain):
    lacking = [entry.msgid for entry in updated(lang, domain) if not entry.translated()]

    assert not lacking, f"run python -m tools.catalogues {domain}, and fill in the empty msgstr"


@every_catalogue
def test_a_translation_fills_in_what_the_english_does(lang, domain):
    for english, forms in catalogue(lang, domain).items():
        assert set().union(*map(placeholders, forms)) == placeholders(english)


@every_catalogue
def test_gettext_accepts_the_catalogue(lang, domain, tmp_path):
    command = [program("msgfmt"), "--check", "-o", tmp_path / "out.mo", catalogue_file(lang, domain)]

    assert subprocess.run(command, capture_output=True).returncode == 0


def test_every_title_and_piece_of_advice_is_among_the_texts():
    english = {text for text, _ in texts_of("checks")}

    assert {text for advice in all_advice() for text in (advice.fault, advice.text)} <= english
    assert {check.title for check in CHECKS.values()} <= english


def test_a_code_stands_for_one_piece_of_advice():
    pieces = {(advice.code, advice.text) for advice in all_advice()}

    assert len(dict(pieces)) == len(pieces) > 50
    assert all(re.fullmatch("[a-z][a-z0-9_]*", code) for code, _ in pieces)


def test_the_docs_list_every_code():
    assert ADVICE_PAGE.read_text(encoding="utf-8") == advice_page(), "run python -m tools.catalogues checks"


def test_every_cause_is_a_code():
    assert {cause for check in CHECKS.values() for cause in check.causes} <= {
        advice.code for advice in all_advice()
    }


@pytest.mark.parametrize(("tag", "lang"), [("", "en"), ("fr", "fr"), (" ES-mx", "es"), ("ar_EG.UTF-8", "ar")])
def test_a_tag_names_its_language(tag, lang):
    assert known_language(tag) == lang


@pytest.mark.parametrize("tag", ["de", "french", "../fr"])
def test_another_language_is_refused(tag):
    with pytest.raises(BadInputError, match="en, ar, es, fr"):
        known_language(tag)


@pytest.mark.parametrize(
    ("header", "lang"),
    [
        ("", "en"),
        ("*", "en"),
        ("de", "en"),
        ("es, fr", "es"),
        ("en;q=0.4, ar-EG ; Q=0.5", "ar"),
        ("fr-CA, en;q=0.9, fr;q=0.8", "fr"),
        ("fr;q=0", "en"),
        ("fr;q=high, es;q=0.1", "es"),
    ],
)
def test_the_best_accepted_language_is_chosen(header, lang):
    assert preferred_language(header) == lang


def test_a_text_that_the_catalogue_lacks_stays_in_english():
    assert list(map(translator("fr"), ["Mouth open", "Earrings"])) == ["Bouche ouverte", "Earrings"]


def test_only_arabic_runs_from_the_right():
    assert [browser_words(lang)["dir"] for lang in ("en", "fr", "es", "ar")] == ["ltr", "ltr", "ltr", "rtl"]
