"""Paints marks on a portrait. Rings and two-tone ridges are never painted: they are kept for testing."""

from collections.abc import Callable
from typing import TypeAlias

import cv2
import numpy as np

from passframe.common.arrays import Floats, Pixels
from passframe.services.analyzer.checks.image.marks import CELL, SIZE
from training.faults.canvas import LEVELS, Rng, blended, saturated, shaded, to_pixels, toned
from training.marks.lookalikes import LOOKALIKES
from training.marks.portraits import WALL, Portrait
from training.marks.strokes import EXTENT, blank, cover_of, line

Marker: TypeAlias = Callable[[Pixels, Rng], Pixels]

_CELLS = (SIZE[0] // CELL, SIZE[1] // CELL)
_VISIBLE = 1.8  # mean change of level in a cell: a line 15 levels deep, right across it
_NOISE = np.random.default_rng(0).standard_normal((2 * SIZE[1], 2 * SIZE[0], 3), np.float32)


def any_marks(pixels: Pixels, rng: Rng) -> Pixels:
    for _ in range(rng.choice(4, p=(0.25, 0.35, 0.25, 0.15))):
        pixels = _fold(pixels, rng) if rng.random() < 0.4 else _ink(pixels, rng)
    return pixels


def one_hard_mark(pixels: Pixels, rng: Rng) -> Pixels:
    """Mostly one with no colour of its own, which only its shape tells from hair."""
    kind = rng.random()
    if kind < 0.35:
        black = to_pixels(rng.uniform(5, 50) + rng.normal(0, 3, 3))
        return blended(pixels, black, cover_of(_pen_drawing(rng), rng) * rng.uniform(0.75, 1))
    if kind < 0.53:
        return shaded(pixels, _fold_cover(rng) * rng.uniform(0.25, 0.6))
    if kind < 0.68:
        return _fold(pixels, rng)
    return _ink(pixels, rng) if kind < 0.85 else pixels


def example(portrait: Portrait, mark: Marker, rng: Rng) -> tuple[Pixels, Floats]:
    """The picture, and for each cell 1 if it is marked, 0 if it is clean, or NaN if it is neither."""
    clean = _varied(portrait, rng)
    marked = mark(clean, rng)
    change = cv2.resize(cv2.absdiff(marked, clean).astype(np.float32), _CELLS, interpolation=cv2.INTER_AREA)
    change = change.max(axis=2)
    truth = np.where(change > _VISIBLE, 1, np.where(cv2.dilate(change, None) > 0.1, np.nan, 0))
    truth = np.where(portrait.shown, truth, np.nan).astype(np.float32)
    picture = _recorded(marked, rng)
    return (cv2.flip(picture, 1), cv2.flip(truth, 1)) if rng.random() < 0.5 else (picture, truth)


def _varied(portrait: Portrait, rng: Rng) -> Pixels:
    pixels = portrait.pixels
    if rng.random() < 0.8:  # from mid grey to a white that burns out
        wall = to_pixels((rng.uniform(165, 275) + rng.normal(0, 5, 3) + rng.normal(0, 5, (2, 2, 1))) / 2)
        relit = cv2.multiply(pixels, cv2.resize(wall, SIZE), scale=2 / WALL)
        pixels = blended(pixels, relit, 1 - portrait.person / np.float32(255))
    for lookalike, share in LOOKALIKES.items():
        if rng.random() < share:
            pixels = lookalike(pixels, portrait, rng)
    if rng.random() < 0.45:  # or softness would mean "not a mark"
        amount = rng.uniform(0.3, 1.2)
        pixels = cv2.addWeighted(pixels, 1 + amount, cv2.blur(pixels, (3, 3)), -amount, 0)
    curve = 255 * (LEVELS / 255) ** rng.lognormal(0, 0.18) * rng.lognormal(0, 0.1) * rng.normal(1, 0.03, 3)
    pixels = toned(saturated(pixels, rng.uniform(0.65, 1.35)), curve)
    if rng.random() < 0.2:  # the photo ends inside the view, and its edge is repeated
        top, left, right = (int(edge) for edge in rng.integers(1, (24, 12, 12)))
        pixels = cv2.copyMakeBorder(pixels[top:, left:-right], top, 0, left, right, cv2.BORDER_REPLICATE)
    return pixels


def _recorded(pixels: Pixels, rng: Rng) -> Pixels:
    if rng.random() < 0.3:
        pixels = cv2.GaussianBlur(pixels, (3, 3), rng.uniform(0.3, 0.7))
    top, left = rng.integers(0, SIZE[::-1])
    return to_pixels(pixels + float(rng.exponential(1)) * _NOISE[top : top + SIZE[1], left : left + SIZE[0]])


def _somewhere(rng: Rng) -> Floats:
    """On the face more often than not."""
    return EXTENT * (rng.uniform(0, 1, 2) if rng.random() < 0.4 else rng.uniform((0.25, 0.3), (0.75, 0.9)))


def _fold_cover(rng: Rng) -> Floats:
    turn = rng.uniform(0, np.pi) if rng.random() < 0.65 else rng.integers(2) * np.pi / 2
    steps = np.linspace(-600, rng.choice([600, 600, 0]), 14)[:, None] * rng.choice([-1, 1])
    points = _somewhere(rng) + steps * (np.cos(turn), np.sin(turn))
    points += rng.normal(0, rng.choice([0, 2, 5]), points.shape)
    return cover_of(line(points, int(rng.choice([1, 2, 2, 2, 3, 4, 6]))), rng)


def _fold(pixels: Pixels, rng: Rng) -> Pixels:
    cover = _fold_cover(rng)
    if rng.random() < 0.65:
        return blended(pixels, rng.integers(225, 256), cover * rng.uniform(0.4, 1))
    return blended(pixels, rng.integers(0, 60), cover * rng.uniform(0.25, 0.7))


def _pen_drawing(rng: Rng) -> Pixels:
    # On a passport print the thinnest is 0.2 mm, as fine as pens come. Anything finer is a hair.
    start, width, kind = _somewhere(rng), int(rng.choice([2, 2, 2, 3, 4, 6, 9])), rng.random()
    if kind < 0.35:  # a stroke
        t, (bend, end) = np.linspace(0, 1, 20)[:, None], rng.normal(0, 110, (2, 2))
        drawing = line(start + 2 * t * (1 - t) * bend + t**2 * end, width)
    elif kind < 0.7:  # a scribble
        strokes = rng.normal(0, rng.uniform(20, 80), (rng.integers(2, 9), 2))
        drawing = line(start + (strokes.cumsum(axis=0) if rng.random() < 0.5 else strokes), width)
    elif kind < 0.9:  # writing
        text = "".join(map(chr, rng.integers(48, 123, rng.integers(2, 8))))
        place, font = (int(start[0]) - 50, int(start[1])), int(rng.integers(8))
        drawing = blank()
        cv2.putText(drawing, text, place, font, rng.uniform(1, 2.5), (255,), min(width, 5))
    else:  # a blot, larger than a mole
        drawing = line(start + rng.normal(0, 5, (3, 2)), int(rng.integers(18, 40)))
    return drawing


def _ink(pixels: Pixels, rng: Rng) -> Pixels:
    drawing = _pen_drawing(rng)
    inks = ((25, 25, 30), (25, 40, 150), (25, 40, 150), (190, 30, 40), rng.integers(0, 170, 3))
    ink = to_pixels(inks[rng.integers(len(inks))] + rng.normal(0, 14, 3))
    return blended(pixels, ink, cover_of(drawing, rng) * rng.uniform(0.65, 1))
