"""Finds a printed photo on a scanned page, so that the print is judged and not the paper around it.

A portrait's body runs off the bottom of the picture. On a scan it ends at a straight cut, with paper beyond.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from passframe.common.arrays import Floats, Pixels
from passframe.common.detection import Frame, Source
from passframe.common.face import Eyes
from passframe.common.geometry import Box, Point, Transform
from passframe.common.view import View
from passframe.services.detector.print_edges import BOTTOM, EDGE_BLUR, LEFT, RIGHT, picture_box

# The constants follow from the sizes of prints, and were tried on London's training people.
_THUMBNAIL_SIDE = 100
_RIM_TOLERANCE = 12  # levels by which a scanner's lid varies across the page
_LEAST_PAPER = 0.6  # of the page's rim; a print in the corner of a small scan takes the rest
_LEAST_PAPER_BELOW = 0.85  # of the rim's side below the face; dust takes the rest
_LEAST_PAGE_MM = 60  # across: wider than any print
# By how many times its grain the print must differ from the paper. A faint border is ragged at the first.
_CONTRASTS = (4, 8, 16)
_EYE_PIXELS = 64  # the scale of the search: about 180 dpi
_REACH = Box(-6.5, -6.0, 13.0, 14.0)  # in eye distances: a 50×70 mm print, skewed and with a border
_SPECK = np.ones((9, 9), np.uint8)  # dust, pen strokes and cut marks are thinner than this
_TURNS = np.arange(-25, 25.01, 0.1)  # degrees between the eye line and the print's edges
_STRAIGHT = 2.0  # pixels within which an outline counts as lying on its side
# Shares of a side that must be straight. Light clothes leave gaps. A white wall shows no edge at all,
# and then only the cut through the body and its two corners are seen.
_WHOLE_SIDE, _BODY_CUT, _CORNER = 0.7, 0.6, 0.04
_PRINTS_MM = ((35, 45), (33, 48), (50, 70), (50.8, 50.8))
_CUT_ERROR = 0.01  # of a print's width
_USUAL_EYE_LINE = 0.43
_PRINTED_EYES_MM = (5, 13)  # from a child's small head to the largest that India allows
_MM_PER_INCH = 25.4


def find_print(page: View, view: View, source: Source, eyes: Eyes) -> Frame | None:
    """The print around these eyes, upright and without its border. None where the photo is not a scan.

    `page` shows the whole photo at any scale, and `view` shows it finely.
    """
    eyes_mm = eyes.distance / source.dpi * _MM_PER_INCH if source.dpi else 0.0
    true_scale = _PRINTED_EYES_MM[0] <= eyes_mm <= _PRINTED_EYES_MM[1]
    paper, paper_below = _paper(page, source, eyes)
    # A print may lie against the page's bottom edge, but only the file's dpi tells that from a portrait.
    page_sized = true_scale and min(source.width, source.height) / source.dpi * _MM_PER_INCH > _LEAST_PAGE_MM
    if paper is None or not (paper_below or page_sized):
        return None
    window = view.warp(*_grid(eyes.levelling(_EYE_PIXELS), _REACH, _EYE_PIXELS))
    cut_body = None
    for outline in _outlines(window, source, eyes, paper):
        level = _squaring(outline, eyes)
        points = level.points(outline)
        box = Box.around(points)
        straight, seen = _straight_shares(points, box), ~_at_page_edge(box, level, source)
        if (straight >= _WHOLE_SIDE).sum() >= 3 and seen.sum() >= 2 and (seen[BOTTOM] or page_sized):
            return _frame(picture_box(view, level, box), level)
        is_cut = seen[BOTTOM] and straight[BOTTOM] >= _BODY_CUT
        if is_cut and not cut_body and (page_sized or min(straight[[LEFT, RIGHT]]) >= _CORNER):
            cut_body = _frame(_usual_print(box, _EYE_PIXELS / eyes_mm if true_scale else None), level)
    return cut_body


def isolate(view: View, scanned_print: Frame) -> View:
    """The print's own pixels, not resampled, with its edge repeated over the paper."""
    part = view.cut(Box.around(scanned_print.outline), grid=32)  # keeps a JPEG's block grid in place
    scale = view.transform.scale
    blur = EDGE_BLUR * min(scanned_print.width, scanned_print.height)
    clean = Box(blur, blur, scanned_print.width - 2 * blur, scanned_print.height - 2 * blur)
    square = part.warp(*_grid(scanned_print.transform.then(Transform(scale)), clean, scale))
    pixels = square.warp(part.transform, part.size).pixels
    cv2.copyTo(part.pixels, _mask(part, scanned_print.transform.inverse.points(clean.corners)), pixels)
    return View(pixels, part.transform)


def _paper(view: View, source: Source, eyes: Eyes) -> tuple[Floats | None, bool]:
    """The one colour of the page's rim, if it has one, and whether the rim has it below the face too."""
    thumbnail = view.reduced(_THUMBNAIL_SIDE / max(source.width, source.height))
    if min(thumbnail.size) < 8:
        return None, False
    inner = thumbnail.pixels[1:-1, 1:-1]  # scanners often leave a dark line at the very edge
    sides = inner[:, 0], inner[0], inner[:, -1], inner[-1]
    rim = np.concatenate(sides)
    paper = np.sort(rim, axis=0)[len(rim) // 2].astype(np.float32)
    below = sides[(BOTTOM + round(eyes.roll / 90)) % 4]
    shares = [(abs(pixels - paper).max(axis=1) <= _RIM_TOLERANCE).mean() for pixels in (rim, below)]
    return (paper if shares[0] >= _LEAST_PAPER else None), bool(shares[1] >= _LEAST_PAPER_BELOW)


def _grid(transform: Transform, area: Box, scale: float) -> tuple[Transform, tuple[int, int]]:
    """What `View.warp` needs to sample `area`, whose units `transform` has already multiplied by `scale`."""
    corner = Transform(1, -scale * complex(area.left, area.top))
    return transform.then(corner), (max(int(area.width * scale), 1), max(int(area.height * scale), 1))


def _mask(view: View, corners: Floats) -> Pixels:
    mask = np.zeros(view.pixels.shape[:2], np.uint8)
    cv2.fillConvexPoly(mask, view.locate(corners).round().astype(np.int32), 1)
    return mask


def _outlines(window: View, source: Source, eyes: Eyes, rim: Floats) -> Iterator[Floats]:
    """Boundaries, in the photo, of whatever differs from the paper and holds the eyes: faintest first."""
    pixels, on_page = cv2.blur(window.pixels, (3, 3)), _mask(window, source.box.corners)
    # The paper's colour and grain are read again near the print, since a lid shades across a page.
    sample = pixels[::8, ::8][on_page[::8, ::8] > 0].astype(np.float32)
    sample = sample[abs(sample - rim).max(axis=1) <= _RIM_TOLERANCE]
    if not len(sample):
        return
    paper = np.median(sample, axis=0)
    grain = float(np.median(abs(sample - paper).max(axis=1)))
    centre, last = window.transform.point(eyes.midpoint), np.subtract(window.size, 1)
    contrasts = np.multiply(_CONTRASTS, max(grain, 1))
    for contrast in contrasts:
        marks = cv2.subtract(on_page, cv2.inRange(pixels, paper - contrast, paper + contrast))
        # At first a mere shadow counts as the print's edge. Later, cut marks must not join two prints.
        if contrast == contrasts[0] and (contour := _contour_around(marks, centre)) is not None:
            cv2.drawContours(marks, [contour], 0, 1, cv2.FILLED)
        contour = _contour_around(cv2.morphologyEx(marks, cv2.MORPH_OPEN, _SPECK), centre)
        if contour is not None and contour.min() > 0 and (contour < last).all():
            yield window.transform.inverse.points(contour[:, 0].astype(float))


def _contour_around(mask: np.ndarray, point: Point) -> np.ndarray | None:
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return next((contour for contour in contours if cv2.pointPolygonTest(contour, point, False) > 0), None)


def _squaring(outline: Floats, eyes: Eyes) -> Transform:
    """To the search's scale about the eyes, turned so that most of the outline lies on its bounding box."""
    level = eyes.levelling(_EYE_PIXELS)
    turned = np.exp(1j * np.radians(_TURNS))[:, None] * (level.points(outline[::3]) @ (1, 1j))
    x, y = turned.real, turned.imag
    gaps = np.minimum.reduce([side - side.min(axis=1, keepdims=True) for side in (x, y, -x, -y)])
    best = _TURNS[np.maximum(_STRAIGHT - gaps, 0).sum(axis=1).argmax()]
    return level.then(Transform.placing(Point(0, 0), Point(0, 0), 1, float(best)))


def _straight_shares(points: Floats, box: Box) -> Floats:
    """For the left, top, right and bottom, the share of the side that the outline follows."""
    x, y = (points - (box.left, box.top)).T
    sides = (x, y), (y, x), (box.width - x, y), (box.height - y, x)
    # Counted in pairs of pixels, since a turned outline skips some single ones.
    covered = [np.unique(along[gap <= _STRAIGHT + 1] // 2).size for gap, along in sides]
    lengths = (box.height, box.width) * 2
    return np.array([2 * pairs / length for pairs, length in zip(covered, lengths, strict=True)])


def _at_page_edge(box: Box, level: Transform, source: Source) -> np.ndarray:
    """For each side, whether the page ends just past its middle."""
    wider = Box(box.left - 3, box.top - 3, box.width + 6, box.height + 6).corners
    middles = level.inverse.points((wider + np.roll(wider, 1, axis=0)) / 2)
    return np.array([not source.picture.contains(Point(*middle)) for middle in middles])


def _usual_print(body: Box, per_mm: float | None) -> Box:
    """Where the wall shows no edge: the usual print that stands on the body's cut and best holds the face.

    Without a true scale, the print is taken to be as wide as the body.
    """
    # The blur added a pixel all round.
    left, right, bottom = body.left + 1, body.left + body.width - 1, body.top + body.height - 1
    scaled = [np.multiply(size, per_mm or (right - left) / size[0]) for size in _PRINTS_MM]
    slack = _CUT_ERROR * (right - left)

    def misfit(size: Floats) -> tuple[bool, bool, float]:
        spare = size[0] - (right - left)
        return spare < -slack, spare > slack, abs(1 - bottom / size[1] - _USUAL_EYE_LINE)

    width, height = min(scaled, key=misfit).tolist()
    width, height = max(width, right - left), max(height, body.height)
    return Box(min(max(-width / 2, right - width), left), bottom - height, width, height)


def _frame(box: Box, level: Transform) -> Frame:
    """At the page's own scale."""
    width, height = math.floor(box.width / level.scale), math.floor(box.height / level.scale)
    centred = Transform.placing(box.centre, Point((width - 1) / 2, (height - 1) / 2), 1 / level.scale)
    return Frame(width, height, level.then(centred))
