"""Hats, caps and scarves."""

import numpy as np

from passframe.common.arrays import Floats
from training.faults.coverings.canvas import Canvas, curve, oval, turned
from training.faults.coverings.materials import cloth, dye, stripes


def _skull(canvas: Canvas) -> tuple[float, float]:
    """The head's middle, and the half width of a hat that fits it."""
    left, right = float(canvas.mesh[127, 0]), float(canvas.mesh[356, 0])
    return (left + right) / 2, (right - left) / 2 * canvas.between(1, 1.22)


def _above(canvas: Canvas, middle: float, edge: float, sag: float) -> Floats:
    """What lies above a line across the forehead that drops by `sag` at the temples."""
    x = canvas.x - middle
    line = edge + sag * x**2 + canvas.between(-0.08, 0.08) * x
    alpha: Floats = ((line - canvas.y) * canvas.scale + 0.5).clip(0, 1)
    return alpha


def _crown(canvas: Canvas, edge: float, sag: float, squareness: float) -> Floats:
    middle, half_width = _skull(canvas)
    dome = oval(middle, -0.45, half_width, canvas.between(1.15, 1.9), squareness)
    return canvas.fill(dome) * _above(canvas, middle, edge, sag)


def _put_on(canvas: Canvas, alpha: Floats, paint: Floats, shadow: float = 0.05) -> None:
    if shadow:
        canvas.cast_shadow(alpha, shadow)
    canvas.lay(alpha, paint)
    canvas.truth["head_covering"] = True


def flat_hat(canvas: Canvas) -> None:
    """A dome, a block or an ellipse of one colour, with or without a brim."""
    edge, (middle, half_width) = canvas.between(-1.05, -0.35), _skull(canvas)
    if canvas.chance(0.25):
        half_height = canvas.between(0.45, 0.8)
        alpha = canvas.fill(oval(middle, edge - half_height, half_width * 1.08, half_height))
    else:
        alpha = _crown(canvas, edge, 0, canvas.pick([2, 2, 3, 40]))
    colour = dye(canvas)
    _put_on(canvas, alpha, colour, shadow=0)
    if canvas.chance(0.5):
        brim = oval(
            middle,
            edge - 0.05,
            half_width * canvas.between(1, 1.5),
            canvas.between(0.07, 0.2),
            canvas.pick([2, 40]),
        )
        canvas.lay(canvas.fill(brim), colour * canvas.pick([1, 0.7]))


def knitted_cap(canvas: Canvas) -> None:
    edge, sag = canvas.between(-1.05, -0.4), canvas.between(0, 0.4)
    alpha, wool = _crown(canvas, edge, sag, canvas.between(1.8, 2.8)), cloth(canvas)
    _put_on(canvas, alpha, wool)
    cuff = alpha * (1 - _above(canvas, _skull(canvas)[0], edge - canvas.between(0.2, 0.5), sag))
    canvas.lay(cuff, wool * canvas.between(0.65, 1.3))


def peaked_cap(canvas: Canvas) -> None:
    edge, (middle, half_width) = canvas.between(-0.95, -0.45), _skull(canvas)
    fabric = cloth(canvas)
    _put_on(canvas, _crown(canvas, edge, 0.15, canvas.between(2, 3.2)), fabric)
    if canvas.chance(0.6):
        badge = canvas.glow(middle, edge - 0.6, canvas.between(0.15, 0.5), canvas.between(0.12, 0.25), 4)
        canvas.lay(badge * (canvas.noise(0.07) > -0.2), dye(canvas))
    left, right = (middle - half_width, edge + 0.2), (middle + half_width, edge + 0.2)
    peak = [
        curve(left, (middle, edge - 0.3), right),
        curve(right, (middle, edge + canvas.between(-0.1, 0.15)), left),
    ]
    _put_on(
        canvas,
        canvas.fill(np.concatenate(peak)),
        canvas.pick([fabric * 0.7, dye(canvas)]),
        canvas.between(0.05, 0.4),
    )


def brimmed_hat(canvas: Canvas) -> None:
    edge, (middle, half_width) = canvas.between(-0.95, -0.45), _skull(canvas)
    felt, depth = cloth(canvas), canvas.between(0.12, 0.35)
    _put_on(canvas, _crown(canvas, edge - depth, 0, canvas.between(2.5, 5)), felt)
    brim = oval(middle, edge - depth, half_width * canvas.between(1.2, 1.8), depth)
    brim[:, 1] += canvas.between(-0.12, 0.15) * (brim[:, 0] - middle) ** 2
    brim = turned(brim, canvas.between(-7, 7), (middle, edge))
    _put_on(canvas, canvas.fill(brim), felt * canvas.between(0.55, 1.1), canvas.between(0.05, 0.35))


def skullcap(canvas: Canvas) -> None:
    """High on the head, with the hairline or the whole forehead showing."""
    edge, (middle, half_width) = canvas.between(-1.3, -1), _skull(canvas)
    dome = oval(middle, -0.7, half_width * 0.92, canvas.between(1.1, 1.45), canvas.between(2, 4))
    alpha = canvas.fill(dome) * _above(canvas, middle, edge, canvas.between(0, 0.4))
    _put_on(canvas, alpha, cloth(canvas, dye(canvas, dark=0.1)), shadow=0.02)


def headband(canvas: Canvas) -> None:
    edge, sag = canvas.between(-0.8, -0.42), canvas.between(0, 0.25)
    upper = _above(canvas, _skull(canvas)[0], edge - canvas.between(0.35, 0.6), sag)
    _put_on(canvas, _crown(canvas, edge, sag, 3) * (1 - upper), cloth(canvas))


def headscarf(canvas: Canvas, fabric: Floats | None = None) -> None:
    """Around the whole face, which it leaves free from the brow to the chin."""
    middle, half_width = _skull(canvas)
    top, chin = canvas.between(-1.3, -0.55), float(canvas.mesh[152, 1]) + canvas.between(0, 0.15)
    opening = oval(
        middle,
        (top + chin) / 2,
        half_width * canvas.between(0.85, 0.95),
        (chin - top) / 2,
        canvas.between(2, 2.6),
    )
    hood = oval(middle, 0.4, half_width * canvas.between(1.1, 1.35), canvas.between(2, 2.4), 2.4)
    alpha = canvas.fill(hood, oval(middle, 3, 2, 1.3)) * (1 - canvas.fill(opening))
    fabric = canvas.pick([dye(canvas), cloth(canvas), cloth(canvas)]) if fabric is None else fabric
    _put_on(canvas, alpha, fabric, 0.03)


def turban(canvas: Canvas) -> None:
    middle, half_width = _skull(canvas)
    slope = np.abs(canvas.x - middle) * canvas.between(0.5, 0.8)
    alpha = canvas.fill(oval(middle, -0.9, half_width * 1.15, 1.2, 2.5)) * (
        canvas.y < slope - canvas.between(0.85, 1.05)
    )
    folds = np.where(canvas.x < middle, stripes(canvas, 0.22, 1.0), stripes(canvas, 0.22, -1.0))
    _put_on(canvas, alpha, dye(canvas) * (0.85 + 0.15 * folds))
