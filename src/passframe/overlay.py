"""Pictures of a photo for people: a plain preview, and one with the overlay and a caption."""

import base64
import io
import math
import textwrap
from collections.abc import Iterator

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from passframe.common.arrays import Floats, Pixels
from passframe.common.detection import Photo, Source
from passframe.common.geometry import Box, Transform
from passframe.common.photo import decode
from passframe.common.profile import Profile
from passframe.common.records import unwrap
from passframe.common.report import Outcome, Report
from passframe.common.view import View
from passframe.overlay_shapes import COLOURS, Shape, overlay_shapes

_LONG_SIDE = 1200  # pixels: an iris shows, and the whole fits a screen
_SUBPIXEL_BITS = 4
_PRINT_ROOM = 1.1  # times the print's longer side
_DASH = 8  # pixels
_MIN_CAPTION_WIDTH, _TEXT, _LINE = 480, 22, 30  # pixels


def preview_url(photo: Photo, long_side: int, quality: int) -> str:
    """The upright photo as a small JPEG in a data URL, whatever its own format, and never enlarged."""
    view = decode(unwrap(photo), long_side)[1]
    if max(view.size) > 1.1 * long_side:  # any nearer, resampling costs more than it saves
        view = _resized(view, long_side)
    file = io.BytesIO()
    Image.fromarray(view.pixels).save(file, "JPEG", quality=quality, optimize=True)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def draw_overlay(photo: Photo, report: Report, profile: Profile) -> Image.Image:
    """The photo with what was measured, over a caption that names each fail and review."""
    view = _resized(_shown(unwrap(photo), report.source), _LONG_SIDE)
    for shape in overlay_shapes(report, profile):
        _paint(view.pixels, shape, view.locate(np.reshape(shape["points"], (-1, 2))))
    return _captioned(Image.fromarray(view.pixels), report)


def _shown(image: Photo, source: Source) -> View:
    """The whole photo; of a scanned page, only the print and a little paper."""
    if source.scanned_print is None:
        return decode(image, _LONG_SIDE)[1]
    extent = Box.around(source.scanned_print.outline)
    area = Box.square(extent.centre, _PRINT_ROOM * max(extent.width, extent.height))
    return decode(image, _LONG_SIDE * max(source.width, source.height) / area.width)[1].cut(area)


def _resized(view: View, long_side: int) -> View:
    scale = long_side / max(view.size)
    size = [max(round(side * scale), 1) for side in view.size]
    pixels = cv2.resize(view.pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    return View(pixels, view.transform.then(Transform.scaling(scale)))


def _paint(pixels: Pixels, shape: Shape, points: Floats) -> None:
    style, colour = shape["style"], ImageColor.getrgb(shape["colour"])
    lines = _dashes(*points) if style == "dashed" else [points]
    fixed = [np.rint(line * 2**_SUBPIXEL_BITS).astype(np.int32) for line in lines]
    if style == "solid":
        cv2.fillPoly(pixels, fixed, colour, cv2.LINE_AA, _SUBPIXEL_BITS)
    else:
        width = 1 if style == "dashed" or shape["part"] == "lids" else 2
        cv2.polylines(pixels, fixed, style == "loop", colour, width, cv2.LINE_AA, _SUBPIXEL_BITS)


def _dashes(start: Floats, end: Floats) -> list[Floats]:
    count = math.ceil(math.dist(start, end) / (2 * _DASH))
    return list(np.linspace(start, end, 2 * count).reshape(-1, 2, 2))


def _captioned(picture: Image.Image, report: Report) -> Image.Image:
    width = max(picture.width, _MIN_CAPTION_WIDTH)
    lines = list(_caption(report, columns=round(width / (0.58 * _TEXT))))
    sheet = Image.new("RGB", (width, picture.height + _LINE * (len(lines) + 1)), "#16202c")
    sheet.paste(picture)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(_TEXT)
    for row, (text, outcome) in enumerate(lines):
        pen.text((_LINE / 2, picture.height + _LINE * (row + 0.5)), text, COLOURS[outcome], font)
    return sheet


def _caption(report: Report, columns: int) -> Iterator[tuple[str, Outcome]]:
    yield f"{report.verdict.upper()} ({report.profile})", report.verdict
    for outcome in (Outcome.FAIL, Outcome.REVIEW, Outcome.NOT_ASSESSED):
        if names := [finding.check for finding in report.problems if finding.outcome is outcome]:
            for line in textwrap.wrap(f"{outcome}: {', '.join(names)}".replace("_", " "), columns):
                yield line, outcome
    made = f"passframe {report.release}, photo {report.photo_sha256[:16]}, rules {report.rules_sha256[:16]}"
    for line in textwrap.wrap(made, columns):
        yield line, Outcome.NOT_ASSESSED  # for its grey
