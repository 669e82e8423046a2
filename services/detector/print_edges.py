"""Finds where the picture starts on a scanned print: inside any shadow, printed line or white border."""

import numpy as np

from passframe.common.arrays import Floats
from passframe.common.geometry import Box, Transform
from passframe.common.view import View

LEFT, TOP, RIGHT, BOTTOM = range(4)
EDGE_BLUR = 0.012  # of a print's width, 0.4 mm: this near its edge, a scan mixes picture and paper

_OUTSIDE = 4  # pixels of paper that are sampled around the print
_LEAST_STEP = 5  # levels over two pixels, along at least half of a side
_RINGING = 0.08  # of the strongest step: JPEG echoes an edge this much
_LINE_DEPTH, _BORDER_DEPTH = 0.03, 0.16  # of the print's width: 1 mm, and a 6 mm border
_LINE_SPREAD = 40  # levels along a thin line, which the scan's pixels cut unevenly
_BORDER_LEVEL, _BORDER_SPREAD = 200, 12  # a border is at least this light, and even within this


def picture_box(view: View, level: Transform, outer: Box) -> Box:
    """`outer` is the whole print in the coordinates that `level` leads to, and so is the result."""
    width, height = round(outer.width) + 2 * _OUTSIDE + 1, round(outer.height) + 2 * _OUTSIDE + 1
    left, top = outer.left - _OUTSIDE, outer.top - _OUTSIDE
    pixels = view.warp(level.then(Transform(1, -complex(left, top))), (width, height)).pixels.astype(
        np.float32
    )
    depth = _OUTSIDE + round(_BORDER_DEPTH * width)
    # Each side as rows that run along it, from the outside in.
    columns = pixels.swapaxes(0, 1)
    sides = [rows[:depth, depth:-depth] for rows in (columns, pixels, columns[::-1], pixels[::-1])]
    line_depth = _OUTSIDE + _LINE_DEPTH * width
    steps = [_steps(side) for side in sides]
    insets = np.array([_edge(*each, line_depth) for each in zip(sides, steps, strict=True)])
    borders = np.array([_border(*each, line_depth) for each in zip(sides, steps, strict=True)])
    # One pale strip may be a door frame. A white wall hides every border but that under the body.
    if borders[BOTTOM] or np.count_nonzero(borders) >= 3:
        insets = np.where(borders, borders, np.median(borders[borders > 0]))
    return Box(
        left + float(insets[LEFT]),
        top + float(insets[TOP]),
        width - 1 - float(insets[LEFT] + insets[RIGHT]),
        height - 1 - float(insets[TOP] + insets[BOTTOM]),
    )


def _steps(side: Floats) -> list[float]:
    """The depths, to a fraction of a pixel, at which the colour changes all along the side."""
    change = np.pad(abs(np.median(side[2:] - side[:-2], axis=1)).max(axis=1), 1)
    before, here, after = change[:-2], change[1:-1], change[2:]
    peaks = np.flatnonzero(
        (here >= max(_LEAST_STEP, _RINGING * here.max())) & (here > before) & (here >= after)
    )
    return [
        float(row + 1 + (after[row] - before[row]) / (before[row] + here[row] + after[row])) for row in peaks
    ]


def _edge(side: Floats, steps: list[float], line_depth: float) -> float:
    """The depth of the innermost step that ends something even: the paper, a shadow or a printed line."""
    near = (row for row in steps if row <= line_depth and np.ptp(_levels_before(side, row)) <= _LINE_SPREAD)
    return max(near, default=_OUTSIDE)


def _border(side: Floats, steps: list[float], line_depth: float) -> float:
    """The depth at which a white border ends, or 0 where there is none."""
    end = next((row for row in steps if row > line_depth), 0.0)
    if not end:
        return 0.0
    darkest, lightest = _levels_before(side, end - 1)
    return end if darkest >= _BORDER_LEVEL and lightest - darkest <= _BORDER_SPREAD else 0.0


def _levels_before(side: Floats, step: float) -> Floats:
    """The range of levels along the row just outside a step, dust aside."""
    return np.percentile(side[max(round(step) - 2, 0)].min(axis=1), (5, 95))
