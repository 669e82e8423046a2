"""Reads the page of a PDF that holds a picture, through PDFium. No script or form in it is run."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import pypdfium2 as pdfium
from pypdfium2 import raw

from passframe.common.arrays import Pixels
from passframe.common.errors import BadInputError
from passframe.common.photo.limits import MAX_PIXELS, check_pixel_count, too_many_pixels

_POINTS_PER_INCH = 72
_MAX_PAGES = 20
# A4 at 600 dpi. A phone's photo, placed small on a page, must not make the whole page as fine as itself.
_MAX_PAGE_PIXELS = 35_000_000
_PLAIN_COLOURS = (raw.FPDF_COLORSPACE_DEVICERGB, raw.FPDF_COLORSPACE_DEVICEGRAY)
_ONE_PAGE = "Send the photo's own file, or a PDF of its page alone."
_PDFIUM = threading.Lock()  # it serves one thread at a time


class PicturePage:
    """A page, measured in the pixels of its largest picture."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page
        pictures = _pictures(page)
        if sum(math.prod(picture.get_px_size()) for picture in pictures) > MAX_PIXELS:
            raise too_many_pixels("The PDF's pictures have too many pixels")
        self._picture = max(pictures, key=lambda picture: math.prod(picture.get_px_size()))
        width, height = page.get_size()
        self._scale = min(_pixels_per_point(self._picture), math.sqrt(_MAX_PAGE_PIXELS / (width * height)))
        self.size = max(round(width * self._scale), 1), max(round(height * self._scale), 1)
        self.dpi = self._scale * _POINTS_PER_INCH
        check_pixel_count(*self.size)

    def jpeg(self) -> bytes | None:
        """The largest picture's own file, if it is a JPEG."""
        is_jpeg = self._picture.get_filters(skip_simple=True) == ["DCTDecode"]
        return bytes(self._picture.get_data(decode_simple=True)) if is_jpeg else None

    def shows_picture_alone(self) -> bool:
        """Whether the picture fills the page, unturned, with nothing over it: a scanner's usual PDF."""
        page, (width, height) = self._page, self._page.get_size()
        placing = zip(self._picture.get_matrix().get(), (width, 0, 0, height, 0, 0), strict=True)
        return (
            raw.FPDFPage_CountObjects(page) == 1
            and self._picture.container is None
            and not (page.get_rotation() or raw.FPDFPage_GetAnnotCount(page))
            and self._picture.get_px_size() == self.size
            and all(abs(actual - filling) < 0.5 for actual, filling in placing)
            and self._picture.get_metadata().colorspace in _PLAIN_COLOURS
        )

    def render(self, factor: int) -> Pixels:
        scale = self._scale / factor * (1 - 2e-5)  # PDFium rounds the size up
        # It rounds the picture's edges outward too, and smoothing over that one pixel would blur all.
        unscaled = factor == 1 and self._scale == _pixels_per_point(self._picture)
        drawn = self._page.render(scale, may_draw_forms=False, rev_byteorder=True, no_smoothimage=unscaled)
        with closing(drawn) as bitmap:
            pixels: Pixels = bitmap.to_numpy()[..., :3].copy()
        return pixels


@contextmanager
def picture_page(content: bytes) -> Iterator[PicturePage]:
    with _PDFIUM, closing(_document(content)) as document:
        if len(document) > _MAX_PAGES:
            raise BadInputError("UNREADABLE_IMAGE", f"The PDF has {len(document):,} pages.", _ONE_PAGE)
        pages = [page for page in document if _pictures(page)]
        if len(pages) != 1:
            held = (
                f"pictures on {len(pages)} pages, and it is not clear which is meant"
                if pages
                else "no picture"
            )
            raise BadInputError("UNREADABLE_IMAGE", f"The PDF holds {held}.", _ONE_PAGE)
        yield PicturePage(pages[0])


def _document(content: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            cause = "The PDF is locked with a password."
            raise BadInputError("UNREADABLE_IMAGE", cause, "Save a copy without it.") from error
        raise


def _pictures(page: pdfium.PdfPage) -> list[pdfium.PdfImage]:
    return list(page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))


def _pixels_per_point(picture: pdfium.PdfImage) -> float:
    """Along its coarser axis, so that nothing is enlarged."""
    matrix, form = picture.get_matrix(), picture.container
    while form is not None:
        matrix, form = matrix.multiply(form.get_matrix()), form.container
    width, height = picture.get_px_size()
    return float(min(width / math.hypot(matrix.a, matrix.b), height / math.hypot(matrix.c, matrix.d)))
