"""Brings the gettext catalogues in line with the English texts in the source.

A new text gets an empty `msgstr` to fill in, and a text that has gone is dropped. The list of advice
codes in docs/advice.md follows too.
"""

import ast
import importlib
import io
import sys
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path

import click
import polib
from babel.messages.extract import extract
from babel.messages.plurals import get_plural

from passframe.common.language import DEFAULT_LANGUAGE, LANGUAGES, catalogue_file
from passframe.common.profiles import parse_profile
from passframe.services.analyzer.advice import Advice

_ROOT = Path(__file__).parent.parent
_WEB = "src/passframe/web/data"
DOMAINS = {
    "checks": ["services/analyzer/**/*.py", "common/**/*.py"],
    "report": [f"{_WEB}/shared/*", f"{_WEB}/report/*"],
    "page": [f"{_WEB}/page/*", "common/data/profiles/*"],
}
ADVICE_PAGE = _ROOT / "docs" / "advice.md"
_TABLE = "| Remedy | Codes |\n|---|---|\n"
_ANALYZER = "passframe.services.analyzer"
_PYTHON_TEXTS = {"Advice": (1, 2), "check": (0,), "translate": (0,)}  # each call's arguments to translate
_ATTRIBUTES = ("title", "placeholder", "aria-label", "alt")  # as in shared/words.js
_NOTE = "Translated by a language model, and not yet reviewed by a native speaker."

Text = tuple[str, str]  # the English, and its plural or nothing


def texts_of(domain: str) -> list[Text]:
    readers = {".py": _in_python, ".js": _in_javascript, ".html": _in_html, ".toml": _in_profile}
    files = (path for pattern in DOMAINS[domain] for path in _ROOT.glob(pattern) if path.suffix in readers)
    texts = {text for path in files for text in readers[path.suffix](path.read_text(encoding="utf-8"))}
    # The page loads the report's catalogue too.
    return sorted(texts - set(texts_of("report")) if domain == "page" else texts)


def updated(lang: str, domain: str) -> polib.POFile:
    file, plural = catalogue_file(lang, domain), get_plural(lang)
    old = polib.pofile(str(file)) if file.exists() else polib.POFile()
    known = {(entry.msgid, entry.msgid_plural): entry for entry in old}
    new = polib.POFile(wrapwidth=0)
    new.header = old.header or _NOTE
    new.metadata = {
        "Project-Id-Version": "passframe",
        "Language": lang,
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=UTF-8",
        "Content-Transfer-Encoding": "8bit",
        "Plural-Forms": plural.plural_forms,
    }
    for one, many in texts_of(domain):
        forms = dict.fromkeys(range(plural.num_plurals), "") if many else {}
        new.append(known.get((one, many), polib.POEntry(msgid=one, msgid_plural=many, msgstr_plural=forms)))
    return new


def all_advice() -> list[Advice]:
    """Whatever the analyzer's modules hold, alone or in a pair."""
    importlib.import_module(f"{_ANALYZER}.core")
    modules = [module for name, module in sys.modules.items() if name.startswith(_ANALYZER)]
    values = [value for module in modules for value in vars(module).values()]
    values += [item for value in values if isinstance(value, tuple) for item in value]
    return [value for value in values if isinstance(value, Advice)]


def advice_page() -> str:
    """The page as it should be: its own introduction, then the table."""
    introduction = ADVICE_PAGE.read_text(encoding="utf-8").partition(_TABLE)[0]
    codes: dict[str, set[str]] = {}
    for advice in all_advice():
        codes.setdefault(advice.remedy, set()).add(f"`{advice.code}`")
    rows = (f"| `{remedy}` | {', '.join(sorted(codes[remedy]))} |\n" for remedy in sorted(codes))
    return introduction + _TABLE + "".join(rows)


def _in_python(source: str) -> Iterator[Text]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            places = _PYTHON_TEXTS.get(node.func.id, ())
            texts = (argument for place, argument in enumerate(node.args) if place in places)
            yield from ((text.value, "") for text in texts if isinstance(text, ast.Constant))


def _in_javascript(source: str) -> Iterator[Text]:
    options = {"jsx": False, "parse_template_string": True}
    found = extract("javascript", io.BytesIO(source.encode()), {"t": None, "tn": (1, 2)}, options=options)
    return (text if isinstance(text, tuple) else (text, "") for _, text, _, _ in found)


def _in_profile(source: str) -> Iterator[Text]:
    """The page lists the documents by their titles, and words the children's ages itself."""
    if not (profile := parse_profile(source)).for_children:
        yield profile.title, ""


def _in_html(source: str) -> Iterator[Text]:
    page = _Page()
    page.feed(source)
    texts = (" ".join(text.split()) for text in page.texts)
    return ((text, "") for text in texts if any(map(str.isalpha, text)))


class _Page(HTMLParser):
    """Collects the texts that `translatePage` of shared/words.js will look up."""

    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []
        self._skipping = ""  # the element to leave as it is

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if not self._skipping and (tag in ("script", "style") or ("translate", "no") in attrs):
            self._skipping = "" if tag in ("input", "img") else tag  # those two have no end
        elif not self._skipping:
            self.texts += [value for name, value in attrs if name in _ATTRIBUTES and value]

    def handle_endtag(self, tag: str) -> None:
        if tag == self._skipping:
            self._skipping = ""

    def handle_data(self, data: str) -> None:
        if not self._skipping:
            self.texts.append(data)


@click.command()
@click.argument("domains", nargs=-1, required=True, type=click.Choice(list(DOMAINS)))
@click.option("--add", metavar="LANG", multiple=True, help="Start another language, such as de.")
def main(domains: tuple[str, ...], add: tuple[str, ...]) -> None:
    """Update these catalogues: `checks` for titles and advice, `report` and `page` for the browser."""
    for lang in sorted({*LANGUAGES, *add} - {DEFAULT_LANGUAGE}):
        for domain in domains:
            file, catalogue = catalogue_file(lang, domain), updated(lang, domain)
            file.parent.mkdir(parents=True, exist_ok=True)
            catalogue.save(str(file))
            if missing := catalogue.untranslated_entries():
                print(f"{file}: {len(missing)} to translate")
    ADVICE_PAGE.write_text(advice_page(), encoding="utf-8")


if __name__ == "__main__":
    main()
