"""Training pictures of one region: real ones, and real ones painted over."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from passframe.common.arrays import Floats, Pixels
from passframe.common.geometry import Point, Transform
from passframe.common.profile import CheckName
from passframe.services.analyzer.checks.coverings.regions import EYES, FACE, HEAD, OUTSIDE, Region
from training.coverings.photos import Seen, favour
from training.faults.coverings import TRAINING_WAYS, hair, lookalikes
from training.faults.coverings.canvas import Canvas, Painter, Truth

Rng = np.random.Generator

_LIGHT = [lookalikes.dark_skin, lookalikes.side_shadow, lookalikes.shiny_skin]
_HAIR = [hair.short_fringe, hair.hair_beside_eyes, hair.hair_swept_aside]
_EYES = [lookalikes.eye_make_up, lookalikes.deep_set_eyes, lookalikes.heavy_brows, lookalikes.closed_eyes]
_LOOKALIKES: dict[Region, list[Painter]] = {
    EYES: [*_LIGHT, *_HAIR, *_EYES, lookalikes.bright_eyes, lookalikes.sideways_glance],
    HEAD: [*_LIGHT, lookalikes.dark_skin, lookalikes.big_hair, hair.short_fringe],
    FACE: [*_LIGHT, *_HAIR, lookalikes.beard, lookalikes.beard, lookalikes.moustache, lookalikes.lipstick],
}
# Faults that reach into a region, but which another check must name.
_OTHERS: dict[Region, tuple[CheckName, ...]] = {
    EYES: ("head_covering",),
    HEAD: ("glasses", "dark_lenses", "heavy_frames"),
    FACE: ("glasses", "dark_lenses", "heavy_frames", "lens_flash", "frame_over_eyes", "head_covering"),
}
# Shares of the pictures that start from a real fault, and that get a painted one.
_SHARES = {EYES: (0.22, 0.48), HEAD: (0.26, 0.17), FACE: (0.1, 0.33)}


@dataclass(frozen=True)
class Examples:
    pixels: Pixels  # (n, height, width, 3)
    truth: Floats  # (n, checks): 1, 0, or NaN where nobody can say


def examples_of(region: Region, photos: Sequence[Seen], count: int, attention: Floats, rng: Rng) -> Examples:
    """`attention` makes each photo that many times likelier to be drawn."""
    real_share, painted_share = _SHARES[region]
    truths = [photo.truth for photo in photos]
    known = np.array([[truth[name] for name in region.checks] for truth in truths], np.float32)
    chances = favour(photos) * attention
    # Rare real faults, such as dark lenses, are drawn more often than common ones.
    rarity = ((known == 1) / np.sqrt((known == 1).sum(axis=0) + 20)).max(axis=1) * np.sqrt(chances)
    faulty, clear = (_draws(weights, count, rng) for weights in (rarity, chances * (known == 0).all(axis=1)))
    pictures, answers = [], []
    for turn in range(count):
        kind = rng.random()
        chosen = faulty[turn] if kind < real_share else clear[turn]
        canvas = _canvas(region, photos[chosen], truths[chosen], rng)
        if region is HEAD and canvas.chance(0.6):
            _graft(canvas, _canvas(region, photos[clear[turn - 1]], {}, rng))
        _decorate(canvas, region, painted=kind > 1 - painted_share)
        pictures.append(_photographed(canvas.pixels, region, rng))
        answers.append([canvas.truth.get(name, False) for name in region.checks])
    return Examples(np.array(pictures), np.array(answers, np.float32))


def recoloured(pixels: Pixels, rng: Rng) -> Pixels:
    """Another exposure, white balance and saturation, or none at all."""
    grey, saturation, level, haze, *balance = rng.random(7)
    saturation = 0 if grey < 0.12 else 0.6 + 0.8 * saturation
    cast = 0 if grey < 0.12 else 0.6 if grey > 0.9 else 0.16
    gains = (0.62 + 0.65 * level**0.7) * (1 + cast * (np.array(balance)[:, None] - 0.5))
    mixing = (saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.59, 0.11])) * gains
    lift = 45 * haze**3 + 70 * haze**25 - 12
    return cv2.transform(pixels, np.hstack([mixing * (1 - lift / 255), np.full((3, 1), lift)]))


def _draws(weights: Floats, count: int, rng: Rng) -> Floats:
    return rng.choice(len(weights), count, p=weights / weights.sum())


def _canvas(region: Region, photo: Seen, truth: Truth, rng: Rng) -> Canvas:
    """Cut as if the eyes had been marked a little wrongly, which coverings cause."""
    face, closeup = photo.detection.require_face(), photo.detection.closeup
    assert face.landmarks is not None
    assert closeup is not None
    slip = rng.normal(0, 1, 4) * (0.025, 0.025, 0.04, 2) * rng.choice([0.7, 1, 2])
    if region is HEAD:  # heads and hats vary in size and height far more than eyes do
        slip *= (2, 2, 1.3, 1.5)
    level = face.eyes.levelling()
    error = Transform.placing(Point(0, 0), Point(*slip[:2]), np.exp(slip[2]), slip[3])
    to_pixels = error.then(level.inverse).then(region.placing(face.eyes))
    pixels = closeup.warp(level.then(to_pixels), region.size, OUTSIDE).pixels
    if rng.random() < 0.3:  # most sets are softer than a passport photo
        amount = rng.uniform(0.3, 1.2)
        pixels = cv2.addWeighted(pixels, 1 + amount, cv2.GaussianBlur(pixels, (0, 0), 0.8), -amount, 0)
    canvas = Canvas(pixels, to_pixels.matrix, level.points(face.landmarks.mesh), rng)
    canvas.truth = dict(truth)
    return canvas


def _graft(canvas: Canvas, other: Canvas) -> None:
    """Another person's face under the same hair or hat, so that the few hat wearers are not learned."""
    face = canvas.glow(0, 0.35, canvas.between(0.8, 1), canvas.between(0.65, 0.9), 3)
    tone = (canvas.skin + 10) / (other.skin + 10)
    canvas.lay(face, other.planes * tone)
    if canvas.chance(0.5):  # hats and walls come in every colour; hair does not
        outside = 1 - canvas.glow(0, 0.1, 1.1, 1 if canvas.truth["head_covering"] else 2.1, 5)
        canvas.lay(outside, canvas.planes[canvas.rng.permutation(3)] * canvas.between(0.7, 1.3))


def _decorate(canvas: Canvas, region: Region, *, painted: bool) -> None:
    bare = not any(canvas.truth[name] is not False for name in region.checks)
    for _ in range(canvas.pick([0, 0, 1, 1, 2]) if bare else canvas.pick([0, 0, 1])):
        canvas.pick(_LOOKALIKES[region] if bare else _LIGHT)(canvas)
    if canvas.chance(0.04 if region is EYES else 0.12):
        canvas.pick(TRAINING_WAYS[canvas.pick(_OTHERS[region])])(canvas)
    if painted:
        canvas.pick(TRAINING_WAYS[canvas.pick(region.checks)])(canvas)
    elif (
        canvas.truth["glasses"]
        and canvas.truth["dark_lenses"] is False
        and region is EYES
        and canvas.chance(0.15)
    ):
        canvas.pick(TRAINING_WAYS[canvas.pick(["lens_flash", "lens_flash", "hair_over_eyes"])])(canvas)


def _photographed(pixels: Pixels, region: Region, rng: Rng) -> Pixels:
    """Blur, noise and compression hide the paint's own sharpness. A tight frame cuts the head's edges."""
    if rng.random() < 0.5:
        pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.3, 0.3 + region.eye_distance / 55))
    if rng.random() < 0.3:
        noise = rng.standard_normal((*pixels.shape[:2], 1), np.float32) * rng.uniform(1, 6)
        pixels = (pixels + noise).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.25:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 95))]
        pixels = cv2.imdecode(cv2.imencode(".jpg", pixels, quality)[1], cv2.IMREAD_COLOR)
    if region is HEAD and rng.random() < 0.25:
        top, side = rng.integers(1, 13), rng.integers(1, 8)
        pixels = cv2.copyMakeBorder(
            pixels[top:, side:-side], top, 0, side, side, cv2.BORDER_CONSTANT, value=(OUTSIDE,) * 3
        )
    return pixels
