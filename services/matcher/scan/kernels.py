"""The compiled part of the scan. Numba checks its cache against this file alone, so all of it is here."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from passframe.common.arrays import Floats
from passframe.services.matcher.scan import Integers

Kernel = TypeVar("Kernel", bound=Callable[..., object])

# Codes lie as [tile][pair of dimensions][row of the tile][2]. One multiply-add instruction then serves 16
# rows, and nothing is summed across a register.
TILE = 32
_LANES = 16
# Probes that share each load of the codes. They make eight running sums, which hides the latency.
_GROUP = 4
# Rows that all probes visit before the next ones are fetched, so that they stay in cache.
CHUNK = 8 * TILE
# Prefetching this far ahead was the quickest of 0, 1,024 and 4,096 on EPYCs. Past the end it is harmless.
_AHEAD_BYTES = 1024

# What is kept beside the codes of a row or a probe: its step, |x'|² and |x - x'|.
SCALE, SQUARE, ERROR = range(3)
# Float32 rounding in the bound: a dozen operations of 6e-8 each, with room to spare; and underflow.
_SLACK = np.float32(4e-6)
_FLOOR = np.float32(1e-27)


class Codes(NamedTuple):
    """Of rows or of probes. What every search reads is kept apart from what it reads of only a few rows."""

    leading: Integers
    facts: Floats  # of the leading codes: [SCALE or SQUARE][row]
    trailing: Integers
    other_facts: Floats  # [row][the trailing codes' SCALE or SQUARE, or the whole row's ERROR]


def _compiled(**options: Any) -> Callable[[Kernel], Kernel]:
    """Numba caches beside this file, or else in the user's cache folder. With neither writable, it raises."""

    def decorate(function: Kernel) -> Kernel:
        try:
            return cast(Kernel, njit(nogil=True, cache=True, **options)(function))
        except RuntimeError:
            return cast(Kernel, njit(nogil=True, **options)(function))

    return decorate


def _tile_products(group: int) -> Callable[..., None]:
    """`f(codes, tile, probes, first, out, at)`: out[p, at:at + TILE] = the tile · probes[first + p].

    LLVM's loop vectoriser does not find this form, so it is spelt out, in vectors that suit any processor.
    """
    helpers: Any = cgutils  # untyped
    byte, short, word = (ir.IntType(bits) for bits in (8, 16, 32))
    sums, products = ir.VectorType(word, _LANES), ir.VectorType(word, 2 * _LANES)
    zeros = ir.Constant(sums, [0] * _LANES)
    halves = [ir.Constant(sums, list(range(start, 2 * _LANES, 2))) for start in (0, 1)]

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        _, tile, _, first, _, at = values

        def pointer(argument: int, kind: Any, *index: Any) -> Any:
            array_type = signature.args[argument]
            array = context.make_array(array_type)(context, builder, values[argument])
            found = helpers.get_item_pointer(context, builder, array_type, array, index)
            return builder.bitcast(found, kind.as_pointer())

        def plus(value: Any, step: int) -> Any:
            return builder.add(value, value.type(step))

        def sweep(rows: Sequence[int]) -> None:
            totals = {
                (p, row): helpers.alloca_once_value(builder, zeros) for p in range(group) for row in rows
            }
            with helpers.for_range(builder, builder.extract_value(codes.shape, 1)) as loop:
                ahead = builder.gep(pointer(0, byte, tile, loop.index, zero, zero), [word(_AHEAD_BYTES)])
                builder.call(prefetch, [ahead, word(0), word(2), word(1)])  # to read, into L2, data
                for (p, row), total in totals.items():
                    source = pointer(
                        0, ir.VectorType(byte, 2 * _LANES), tile, loop.index, plus(zero, row), zero
                    )
                    pair = builder.load(pointer(2, word, plus(first, p), loop.index, zero), align=2)
                    spread = builder.shuffle_vector(
                        builder.insert_element(zeros, pair, word(0)), zeros, zeros
                    )
                    each = builder.mul(
                        builder.sext(builder.load(source, align=1), products),
                        builder.sext(builder.bitcast(spread, ir.VectorType(short, 2 * _LANES)), products),
                    )
                    paired = builder.add(*(builder.shuffle_vector(each, each, half) for half in halves))
                    builder.store(builder.add(builder.load(total), paired), total)
            for (p, row), total in totals.items():
                builder.store(builder.load(total), pointer(4, sums, plus(zero, p), plus(at, row)), align=4)

        codes, zero = context.make_array(signature.args[0])(context, builder, values[0]), tile.type(0)
        kind = ir.FunctionType(ir.VoidType(), [byte.as_pointer(), word, word, word])
        prefetch = helpers.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # A group's sums for a whole tile would not fit AVX2's sixteen registers.
        whole = group == 1 or "+avx512bw" in context.codegen().magic_tuple()[2]
        for rows in [(0, _LANES)] if whole else [(0,), (_LANES,)]:
            sweep(rows)

    def typed(_: Any, codes: Any, tile: Any, probes: Any, first: Any, out: Any, at: Any) -> Any:
        return types.void(codes, types.intp, probes, types.intp, out, types.intp), generate

    compiled: Callable[..., None] = intrinsic(typed)
    return compiled


_products_of_one = _tile_products(1)
_products_of_group = _tile_products(_GROUP)


@_compiled(fastmath={"reassoc", "nnan"})
def _round(values: Floats, levels: int, codes: Integers) -> tuple[float, float, float]:
    """Round to steps of the largest magnitude over `levels`. Gives the step, |x'|² and |x - x'|²."""
    largest, bits = np.int32(0), values.view(np.int32)
    for at in range(len(values)):  # magnitudes order as their bits do, and integers vectorise
        largest = max(largest, np.int32(bits[at] & 0x7FFFFFFF))
    scale = np.float64(np.float32(np.int32(largest).view(np.float32) / levels))
    inverse = 1 / scale if scale > _FLOOR else 0.0  # a tiny row is all error
    square = error = 0.0
    for at in range(len(values)):
        code = np.rint(values[at] * inverse)
        codes[at] = np.int32(code)
        square += (code * scale) ** 2
        error += (code * scale - values[at]) ** 2
    return scale, square, error


@_compiled()
def quantise(templates: Floats, levels: int, rounding: float, out: Codes) -> None:
    """`rounding` is the share of its length by which a template may be out already."""
    split = templates.shape[1] - out.trailing.shape[1]
    for row in range(len(templates)):
        scale, square, error = _round(templates[row, :split], levels, out.leading[row].reshape(-1))
        other_scale, other_square, other_error = _round(templates[row, split:], levels, out.trailing[row])
        error = math.sqrt(error + other_error)
        out.facts[SCALE, row], out.facts[SQUARE, row] = scale, square
        out.other_facts[row, SCALE], out.other_facts[row, SQUARE] = other_scale, other_square
        out.other_facts[row, ERROR] = error + rounding * (math.sqrt(square + other_square) + error)


@_compiled()
def scan(
    rows: Codes,
    worst_errors: Floats,
    people: Integers,
    count: int,
    probes: Codes,
    left_out: Integers,
    bounds: Floats,
    holders: Integers,
) -> tuple[Integers, Integers, Floats]:
    """The probe, row and lower bound of each pair that may still be among the nearest.

    bounds[p] holds the least upper bounds so far, ascending, of the different people holders[p].
    """
    found_probes, found_rows, found_bounds = [0][:0], [0][:0], [0.0][:0]
    products = np.empty((_GROUP, CHUNK), np.int32)
    flags, near = np.zeros(CHUNK, np.uint8), np.empty(CHUNK, np.int64)
    lowers, uppers = np.empty(CHUNK), np.empty(CHUNK)
    for start in range(0, count, CHUNK):
        size = min(CHUNK, count - start)
        flags[size:] = 0
        first = 0
        while first < len(left_out):
            group = _GROUP if first + _GROUP <= len(left_out) else 1
            for at in range(0, size, TILE):
                if group == 1:
                    _products_of_one(rows.leading, (start + at) // TILE, probes.leading, first, products, at)
                else:
                    _products_of_group(
                        rows.leading, (start + at) // TILE, probes.leading, first, products, at
                    )
            for p in range(first, first + group):
                reach = bounds[p, -1] + probes.other_facts[p, ERROR] + worst_errors[start // CHUNK]
                if not _flag_near(
                    rows.facts, start, size, probes.facts, p, products, p - first, reach, flags
                ):
                    continue
                listed = _list_flagged(flags, near)
                for at in range(listed):  # with no branch, so that the reads from memory overlap
                    product = products[p - first, near[at]]
                    lowers[at], uppers[at] = _bounds(rows, start + near[at], probes, p, product)
                for at in range(listed):
                    row = start + near[at]
                    if lowers[at] <= bounds[p, -1] and people[row] != left_out[p]:
                        found_probes.append(p)
                        found_rows.append(row)
                        found_bounds.append(lowers[at])
                        _admit(bounds[p], holders[p], uppers[at], people[row])
            first += group
    return np.array(found_probes), np.array(found_rows), np.array(found_bounds)


@_compiled(inline="always")
def _flag_near(
    facts: Floats,
    start: int,
    size: int,
    probe_facts: Floats,
    p: int,
    products: Integers,
    place: int,
    reach: float,
    flags: Integers,
) -> bool:
    """Flag the rows whose leading values alone are within `reach` of the probe's. True if there are any."""
    step, own_square = np.float32(2) * probe_facts[SCALE, p], probe_facts[SQUARE, p]
    limit, any_near = np.float32(reach * reach * (1.0 + _SLACK)), np.uint8(0)
    for i in range(np.uintp(size)):  # no branch, no root and no negative index, so that it vectorises
        row = np.uintp(start) + i
        both = facts[SQUARE, row] + own_square
        square = both - step * facts[SCALE, row] * np.float32(products[place, i])
        flags[i] = square - (_SLACK * both + _FLOOR) <= limit
        any_near = np.uint8(any_near | flags[i])
    return bool(any_near)


@_compiled(inline="always")
def _list_flagged(flags: Integers, places: Integers) -> int:
    """Few are flagged, so eight are tested at a time."""
    listed, words = 0, flags.view(np.uint64)
    for word in range(len(words)):
        if words[word]:
            for i in range(8 * word, 8 * word + 8):
                places[listed] = i
                listed += flags[i]
    return listed


@_compiled(inline="always")
def _bounds(rows: Codes, row: int, probes: Codes, p: int, leading_product: int) -> tuple[float, float]:
    """On the whole distance."""
    product = np.int32(0)
    for at in range(rows.trailing.shape[1]):
        product = np.int32(product + np.int32(rows.trailing[row, at]) * np.int32(probes.trailing[p, at]))
    both = np.float64(rows.facts[SQUARE, row]) + probes.facts[SQUARE, p]
    both += np.float64(rows.other_facts[row, SQUARE]) + probes.other_facts[p, SQUARE]
    dot = np.float64(rows.facts[SCALE, row]) * probes.facts[SCALE, p] * leading_product
    dot += np.float64(rows.other_facts[row, SCALE]) * probes.other_facts[p, SCALE] * product
    square, slack = both - 2 * dot, _SLACK * both + _FLOOR
    error = (np.float64(rows.other_facts[row, ERROR]) + probes.other_facts[p, ERROR]) * (1.0 + _SLACK)
    return math.sqrt(max(square - slack, 0.0)) - error, math.sqrt(max(square + slack, 0.0)) + error


@_compiled()
def _admit(bounds: Floats, holders: Integers, bound: float, person: int) -> None:
    """Insert in order, in place of this person's own worse bound, or else of the last."""
    at = 0
    while at < len(bounds) - 1 and holders[at] != person:
        at += 1
    if bound < bounds[at]:
        while at and bounds[at - 1] > bound:
            bounds[at], holders[at] = bounds[at - 1], holders[at - 1]
            at -= 1
        bounds[at], holders[at] = bound, person
