"""A DET curve as SVG, on the usual normal-deviate axes."""

from statistics import NormalDist

import numpy as np

from passframe.evaluation.det import det_curve
from passframe.evaluation.summary import CheckSummary

_TICKS = (0.001, 0.01, 0.05, 0.2, 0.5, 0.8)
_LEAST, _MOST = 0.0005, 0.9  # the axes' ends; a rate beyond them, such as zero, is drawn on the edge
_LEFT, _TOP, _SIDE, _BELOW = 46, 8, 220, 38
_deviate = NormalDist().inv_cdf


def det_svg(check: CheckSummary) -> str:
    """The dot marks where the present limit works. It needs both good and bad scores."""
    misses, holds = det_curve(check.good_scores, check.bad_scores)
    corners = dict.fromkeys(f"{_x(miss)},{_y(hold)}" for miss, hold in zip(misses, holds, strict=True))
    dot_x = _x(check.errors.misses.share or 0)
    dot_y = _y(check.errors.false_holds.share or 0)
    bottom, right = _TOP + _SIDE, _LEFT + _SIDE
    grid = "".join(
        f'<path class="grid" d="M{_x(tick)} {_TOP}V{bottom}M{_LEFT} {_y(tick)}H{right}"/>'
        f'<text x="{_x(tick)}" y="{bottom + 14}">{100 * tick:g}</text>'
        f'<text x="{_LEFT - 14}" y="{_y(tick) + 4}">{100 * tick:g}</text>'
        for tick in _TICKS
    )
    return (
        f'<svg viewBox="0 0 {right + 8} {bottom + _BELOW}" role="img" aria-label="DET curve">'
        f'<rect class="grid" x="{_LEFT}" y="{_TOP}" width="{_SIDE}" height="{_SIDE}"/>{grid}'
        f'<text x="{_LEFT + _SIDE / 2}" y="{bottom + 31}">Misses, %</text>'
        f'<text transform="translate(12 {_TOP + _SIDE / 2}) rotate(-90)">False holds, %</text>'
        f'<polyline class="curve" points="{" ".join(corners)}"/>'
        f'<circle cx="{dot_x}" cy="{dot_y}" r="4"/></svg>'
    )


def _x(rate: float) -> int:
    return round(_LEFT + _SIDE * _along(rate))


def _y(rate: float) -> int:
    return round(_TOP + _SIDE * (1 - _along(rate)))


def _along(rate: float) -> float:
    start, end = _deviate(_LEAST), _deviate(_MOST)
    return (_deviate(float(np.clip(rate, _LEAST, _MOST))) - start) / (end - start)
