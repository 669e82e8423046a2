"""One HTTP call, declared beside the function that answers it. Routes and OpenAPI are made from these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import TypeAlias

from starlette.responses import Response

from passframe.common.caller import Role
from passframe.web.ask import Ask
from passframe.web.backends import Backends

Answer: TypeAlias = Callable[[Backends, Ask], Response]

JSON = "application/json"


class Photo:
    """As an operation's `body`: a photo, raw or in a multipart form."""


@dataclass(frozen=True)
class Operation:
    answer: Answer  # its name is the operation's id, and its docstring the description
    method: str
    path: str
    role: Role
    returns: object = bytes  # the type of the JSON, or of each line of it; `bytes` for a file
    media_type: str = JSON
    options: tuple[str, ...] = ()  # the fields of `Options` that it reads
    body: type | None = None  # `Photo`, or the type of a JSON body, which `Ask.json` reads
    private: tuple[str, ...] = ()  # the `PrivateInputs` that it reads
    headers: Mapping[str, str] = field(default_factory=dict)  # of the answer, each with its meaning


def operation(
    method: str,
    path: str,
    role: Role,
    returns: object = bytes,
    *,
    media_type: str = JSON,
    options: tuple[str, ...] = (),
    body: type | None = None,
    private: tuple[str, ...] = (),
    headers: Mapping[str, str] | None = None,
) -> Callable[[Answer], Operation]:
    """Declare a call. `app.py` serves those of the modules that it lists."""
    return lambda answer: Operation(
        answer, method, path, role, returns, media_type, options, body, private, headers or {}
    )


def operations_in(*modules: ModuleType) -> list[Operation]:
    return [value for module in modules for value in vars(module).values() if isinstance(value, Operation)]
