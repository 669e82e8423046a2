"""Small changes to a sound input, of the kinds that break parsers."""

import random
import re

# Extreme lengths and counts, and the characters that end or open something in a text format.
_BYTES = (b"\0", b"\xff", b"\x7f", b"\x80", b"\x01", b"\n", b'"', b",", b"<", b"[", b"%", b"=", b" ")
_NUMBERS = (b"0", b"-1", b"nan", b"inf", b"1e999", b"1e-320", b"9" * 30, b"4294967296", b"true", b"[]", b'""')
_NUMBER = re.compile(rb"\d+(?:\.\d+)?")
_HEADER_BYTES = 300  # half of all changes fall here, where the structure is


def mutated(sound: bytes, draw: random.Random) -> bytes:
    content = bytearray(sound)
    for _ in range(draw.choice((1, 1, 2, 4))):
        if content:
            reach = min(len(content), draw.choice((_HEADER_BYTES, len(content))))
            draw.choice(_CHANGES)(content, draw.randrange(reach), draw)
    return bytes(content)


def _flip_bit(content: bytearray, at: int, draw: random.Random) -> None:
    content[at] ^= 1 << draw.randrange(8)


def _overwrite(content: bytearray, at: int, draw: random.Random) -> None:
    width = draw.choice((1, 1, 2, 4))
    content[at : at + width] = draw.choice((*_BYTES, draw.randbytes(1))) * width


def _insert(content: bytearray, at: int, draw: random.Random) -> None:
    content[at:at] = draw.choice(_BYTES) * draw.choice((1, 5, 2000))


def _remove(content: bytearray, at: int, draw: random.Random) -> None:
    del content[at : at + draw.choice((1, 4, 40, len(content)))]


def _repeat(content: bytearray, at: int, draw: random.Random) -> None:
    content[at:at] = content[at : at + draw.randint(1, 64)] * draw.choice((1, 3, 300))


def _change_number(content: bytearray, at: int, draw: random.Random) -> None:
    if number := _NUMBER.search(bytes(content), at):
        content[number.start() : number.end()] = draw.choice(_NUMBERS)


_CHANGES = (_flip_bit, _flip_bit, _overwrite, _overwrite, _insert, _remove, _repeat, _change_number)
