"""Results to and from messages whose fields have the same names, so that each result is defined once.

`json_format` does the same, several times slower.
"""

from collections.abc import Callable
from enum import Enum
from functools import cache
from typing import Any, TypeAlias, TypeVar

import msgspec
from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.message import Message

T = TypeVar("T")
_Convert: TypeAlias = Callable[[Any], Any]


def fields_of(struct: msgspec.Struct) -> dict[str, Any]:
    """What the message's constructor takes. `Outcome.PASS` is the message's OUTCOME_PASS."""
    fields = msgspec.structs.asdict(struct)
    for name, value in fields.items():
        if isinstance(value, Enum):
            fields[name] = f"{type(value).__name__.upper()}_{value.name}"
        elif isinstance(value, msgspec.Struct):
            fields[name] = fields_of(value)
        elif value and isinstance(value, tuple) and isinstance(value[0], msgspec.Struct):
            fields[name] = [fields_of(item) for item in value]
    return fields


def struct_of(message: Message, kind: type[T], unknown: str) -> T:
    """An enum's number that this release does not know is read as the value `unknown`."""
    return msgspec.convert(_reader(message.DESCRIPTOR, unknown)(message), kind)


@cache
def _reader(descriptor: Descriptor, unknown: str) -> _Convert:
    fields = [(field.name, field.has_presence, _field_reader(field, unknown)) for field in descriptor.fields]
    return lambda message: {
        name: None if optional and not message.HasField(name) else read(getattr(message, name))
        for name, optional, read in fields
    }


def _field_reader(field: FieldDescriptor, unknown: str) -> _Convert:
    if field.message_type:
        read = _reader(field.message_type, unknown)
    else:
        read = _enum_reader(field.enum_type, unknown) if field.enum_type else lambda value: value
    return (lambda values: list(map(read, values))) if field.is_repeated else read


def _enum_reader(enum: EnumDescriptor, unknown: str) -> _Convert:
    names = {value.number: value.name.partition("_")[2].lower() for value in enum.values if value.number}
    return lambda number: names.get(number, unknown)
