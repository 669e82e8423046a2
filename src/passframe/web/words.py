"""A request's language, and the page's texts in it."""

from starlette.requests import Request
from starlette.responses import Response

from passframe.common.errors import BadInputError
from passframe.common.language import browser_words, known_language, preferred_language
from passframe.web.answers import as_json, refusal


def language_of(request: Request, asked: str | None) -> str:
    if asked:
        return known_language(asked)
    return preferred_language(request.headers.get("accept-language", ""))


def words(request: Request) -> Response:
    """They hold no data, and the page needs them to ask for a token, so this call needs none."""
    try:
        return as_json(
            browser_words(language_of(request, request.query_params.get("lang")), "report", "page")
        )
    except BadInputError as error:
        return refusal(error)
