"""The compiled part of the scan. Numba checks its cache against this file alone, so all of it is here."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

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
_CHUNK = 8 * TILE
# Prefetching this far ahead was the quickest of 0, 1,024 and 4,096 on EPYCs. Past the end it is harmless.
_AHEAD_BYTES = 1024

# What is kept beside the codes of a row or a probe: its step, |x'|² and |x - x'|.
SCALE, SQUARE, ERROR = range(3)
# Float32 rounding in the bound: a dozen operations of 6e-8 each, with room to spare; and underflow.
_SLACK = np.float32(4e-6)
_FLOOR = np.float32(1e-27)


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
def quantise(templates: Floats, largest: Floats, levels: int, codes: Integers, facts: Floats) -> None:
    """Round each row to steps of its `largest` magnitude over `levels`."""
    for row in range(len(templates)):
        scale = np.float64(np.float32(largest[row] / levels))
        inverse = 1 / scale if scale > _FLOOR else 0.0  # a tiny row is all error
        square = error = 0.0
        for column in range(templates.shape[1]):
            code = np.rint(templates[row, column] * inverse)
            codes[row, column] = np.int32(code)
            square += (code * scale) ** 2
            error += (code * scale - templates[row, column]) ** 2
        facts[SCALE, row], facts[SQUARE, row], facts[ERROR, row] = scale, square, math.sqrt(error)


@_compiled()
def scan(
    codes: Integers,
    facts: Floats,
    people: Integers,
    count: int,
    probes: Integers,
    probe_facts: Floats,
    left_out: Integers,
    bounds: Floats,
    holders: Integers,
) -> tuple[Integers, Integers, Floats]:
    """The probe, row and lower bound of each pair that may still be among the nearest.

    bounds[p] holds the least upper bounds so far, ascending, of the different people holders[p].
    """
    found_probes, found_rows, found_bounds = [0][:0], [0][:0], [0.0][:0]
    products = np.empty((_GROUP, _CHUNK), np.int32)
    gaps = np.empty(_CHUNK, np.float32)
    for start in range(0, count, _CHUNK):
        end = min(start + _CHUNK, count)
        scales, squares, errors = facts[SCALE][start:end], facts[SQUARE][start:end], facts[ERROR][start:end]
        first = 0
        while first < len(probes):
            group = _GROUP if first + _GROUP <= len(probes) else 1
            for at in range(0, end - start, TILE):
                if group == 1:
                    _products_of_one(codes, (start + at) // TILE, probes, first, products, at)
                else:
                    _products_of_group(codes, (start + at) // TILE, probes, first, products, at)
            for p in range(first, first + group):
                step, own_square = np.float32(2) * probe_facts[SCALE, p], probe_facts[SQUARE, p]
                own_error, dots = probe_facts[ERROR, p], products[p - first]
                reach = np.float32(bounds[p, -1] + own_error)
                near = np.int32(0)
                for i in range(len(scales)):  # no branch and no root, so that it vectorises
                    both = squares[i] + own_square
                    gap = both - step * scales[i] * np.float32(dots[i]) - (_SLACK * both + _FLOOR)
                    gaps[i] = gap - (reach + errors[i]) ** 2
                    near = np.int32(near | (gaps[i] <= 0))
                for i in range(len(scales) if near else 0):
                    if gaps[i] <= 0 and people[start + i] != left_out[p]:
                        both = np.float64(squares[i]) + own_square
                        square, slack = both - np.float64(step) * scales[i] * dots[i], _SLACK * both + _FLOOR
                        error = (np.float64(errors[i]) + own_error) * (1.0 + _SLACK)
                        lower = math.sqrt(max(square - slack, 0.0)) - error
                        if lower <= bounds[p, -1]:
                            found_probes.append(p)
                            found_rows.append(start + i)
                            found_bounds.append(lower)
                            upper = math.sqrt(max(square + slack, 0.0)) + error
                            _admit(bounds[p], holders[p], upper, people[start + i])
            first += group
    return np.array(found_probes), np.array(found_rows), np.array(found_bounds)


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
