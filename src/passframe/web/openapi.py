"""The OpenAPI description of the HTTP calls, made from their declarations."""

import inspect
from collections.abc import Sequence
from typing import Any, TypeAlias

import msgspec

from passframe.common.release import release
from passframe.web.ask import Options
from passframe.web.forms import FORM
from passframe.web.operation import JSON, Operation, Photo
from passframe.web.private import DESCRIPTIONS, header_of
from passframe.web.schemas import Refusal

_Json: TypeAlias = dict[str, Any]

_FILE = {"type": "string", "format": "binary"}
_REFUSALS = {
    400: "The request is wrong, or its photo cannot be read or used.",
    401: "There is no valid token.",
    403: "The token lacks the role, or the request came from another site.",
    404: "What the request names does not exist.",
    409: "It would replace something that exists.",
    413: "The photo is too large.",
    429: "The server is busy or full. Try again after a pause.",
    500: "The server failed.",
    503: "A service cannot be reached, or an operator must act.",
    504: "A service did not answer in time. A write may have been made.",
}
_TEXT = {"type": "string", "minLength": 1}


def description(operations: Sequence[Operation], profile_names: Sequence[str]) -> _Json:
    types = [Refusal, *(kind for one in operations for kind in (one.returns, one.body) if _is_json(kind))]
    made, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(types, made, strict=True))
    options = _option_schemas()
    options["profile"]["enum"] = list(profile_names)
    paths: dict[str, _Json] = {}
    for one in operations:
        paths.setdefault(one.path, {})[one.method.lower()] = _operation(one, schemas, options)
    refusals = {
        str(status): {"description": meaning, "content": {JSON: {"schema": schemas[Refusal]}}}
        for status, meaning in _REFUSALS.items()
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "passframe", "version": release(), "description": "Passport and visa photos."},
        "paths": paths,
        "security": [{"token": []}, {}],  # which calls need one is the server's setting
        "components": {
            "schemas": components,
            "responses": refusals,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _is_json(kind: object) -> bool:
    return kind not in (None, bytes, Photo)


def _option_schemas() -> dict[str, _Json]:
    """Each on its own, without references. An option is left out, and never null."""
    _, components = msgspec.json.schema_components([Options], ref_template="{name}")
    options = {}
    for name, schema in components["Options"]["properties"].items():
        choices = [choice for choice in schema.pop("anyOf", ()) if choice != {"type": "null"}]
        schema |= {"anyOf": choices} if len(choices) > 1 else next(iter(choices), {})
        schema = components.get(schema.pop("$ref", None), {}) | schema
        options[name] = {key: value for key, value in schema.items() if value is not None}
    return options


def _operation(one: Operation, schemas: dict[object, _Json], options: dict[str, _Json]) -> _Json:
    summary, _, rest = (inspect.getdoc(one.answer) or "").partition("\n")
    own = {name: options[name] for name in one.options}
    parameters: list[_Json] = [
        {"name": name, "in": "query", "description": schema.get("description", ""), "schema": schema}
        for name, schema in own.items()
    ]
    parameters += [_private_header(name, one) for name in one.private]
    answer = {
        "description": "The answer.",
        "content": {one.media_type: {"schema": schemas.get(one.returns, _FILE)}},
        "headers": {
            name: {"description": meaning, "schema": {"type": "string"}}
            for name, meaning in one.headers.items()
        },
    }
    refusals = {str(status): {"$ref": f"#/components/responses/{status}"} for status in _REFUSALS}
    described = {
        "operationId": one.answer.__name__,
        "summary": summary,
        "description": f"{rest.strip()}\n\nIt needs the role `{one.role}`.".strip(),
        "parameters": parameters,
        "responses": {"200": answer, **refusals},
    }
    if one.body is Photo:
        fields = {"photo": _FILE, **own, **dict.fromkeys(one.private, _TEXT)}
        form = {"type": "object", "properties": fields, "required": ["photo"]}
        content = {FORM: {"schema": form}, "application/octet-stream": {"schema": _FILE}}
        described["requestBody"] = {"required": True, "content": content}
    elif one.body:
        described["requestBody"] = {"required": True, "content": {JSON: {"schema": schemas[one.body]}}}
    return described


def _private_header(name: str, one: Operation) -> _Json:
    has_form = one.body is Photo
    return {
        "name": header_of(name),
        "in": "header",
        "description": DESCRIPTIONS[name]
        + (f" A form may give it as the field `{name}`." if has_form else ""),
        "required": name == "id" and not has_form,
        "schema": {"type": "string"} if name == "page" else _TEXT,  # an empty page is the first
    }
