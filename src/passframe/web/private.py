"""Inputs that name people. They travel in headers or form fields, since proxies log addresses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote, unquote

from passframe.common.errors import BadInputError

DESCRIPTIONS = {
    "id": "The person's id, as percent-encoded UTF-8.",
    "among": "The only ids to search, each as percent-encoded UTF-8, separated by commas.",
    "page": "The `next_page` of the answer before, to go on from there.",
}
_AS_IN_HEADER = "%,"  # in a form, a list still needs these to mean what they mean in the header


def header_of(name: str) -> str:
    return f"Passframe-{name.capitalize()}"


@dataclass(frozen=True)
class PrivateInputs:
    encoded: Mapping[str, str]  # by name, as its header has it

    @classmethod
    def of(cls, headers: Sequence[tuple[str, str]], fields: Sequence[tuple[str, str]]) -> "PrivateInputs":
        encoded = {}
        for name in DESCRIPTIONS:
            safe = _AS_IN_HEADER if name == "among" else ""
            given = [value for header, value in headers if header == header_of(name).lower()]
            given += [quote(value, safe) for field, value in fields if field == name]
            if len(given) > 1:
                raise BadInputError("BAD_ID", f"`{name}` is given twice.", "Give one header, or one field.")
            if given:
                encoded[name] = given[0]
        return cls(encoded)

    @property
    def id(self) -> str:
        return _decoded(self.encoded.get("id", ""))

    @property
    def among(self) -> list[str] | None:
        if "among" not in self.encoded:
            return None
        return [_decoded(person.strip()) for person in self.encoded["among"].split(",")]

    @property
    def page(self) -> str:
        return self.encoded.get("page", "")


def _decoded(text: str) -> str:
    try:
        return unquote(text.encode("latin-1"), errors="strict")
    except UnicodeError:
        raise BadInputError("BAD_ID", "The id is not text.", "Percent-encode its UTF-8.") from None
