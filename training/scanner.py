"""A flatbed scanner, simulated: a print on a page, as a JPEG or a PDF."""

import io
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from passframe.common.arrays import Floats, Pixels
from passframe.common.geometry import Box, Point, Transform

_MM_PER_INCH = 25.4
_PHOTO_PAPER = (250, 250, 247)
_GRAIN_TILE = 256


@dataclass(frozen=True)
class Scanner:
    dpi: int = 300
    skew: float = 0.0  # degrees, clockwise
    border_mm: float = 0.0  # of white photo paper around the picture
    place: tuple[float, float] = (0.3, 0.2)  # shares of the page's free room; (0, 0) is its corner
    lid: int = 255  # the level of what lies behind the print
    worn: bool = False  # with a sensor's grain, a lid that shades, dust, and a shadow at the print's edge
    kind: str = "JPEG"  # or "PDF"
    page_mm: tuple[float, float] = (210, 297)

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> "Scanner":
        """Any office's scanner, and any way of laying a print on it."""
        worn = bool(rng.integers(2))
        return cls(
            dpi=int(rng.choice([300, 600])),
            skew=float(rng.uniform(-5, 5) * (rng.random() < 0.8)),
            border_mm=float(rng.uniform(1.5, 4) * (rng.random() < 0.4)),
            place=(0, 0) if rng.random() < 0.25 else (rng.random(), rng.random()),
            lid=int(rng.integers(238, 254)) if worn else 255,
            worn=worn,
            kind=str(rng.choice(["JPEG", "PDF"])),
        )

    def scan(self, picture: Pixels, height_mm: float = 45) -> tuple[bytes, Floats]:
        """The file, and the picture's four corners in it."""
        per_mm = self.dpi / _MM_PER_INCH
        border = round(self.border_mm / height_mm * len(picture))
        paper = cv2.copyMakeBorder(picture, *(border,) * 4, cv2.BORDER_CONSTANT, value=_PHOTO_PAPER)
        scale = height_mm * per_mm / len(picture)
        sampled = cv2.resize(paper, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        page = self._lid(*(round(side * per_mm) for side in self.page_mm))
        placing = self._lay(sampled, page)
        file = io.BytesIO()
        Image.fromarray(page).save(file, self.kind, quality=90, dpi=(self.dpi, self.dpi))
        corners = Box(border - 0.5, border - 0.5, *picture.shape[1::-1]).corners
        return file.getvalue(), Transform.scaling(scale).then(placing).points(corners)

    def _lid(self, width: int, height: int) -> Pixels:
        if not self.worn:
            return np.full((height, width, 3), self.lid, np.uint8)
        rng = np.random.default_rng(self.lid)
        tile = rng.normal(self.lid, 1.2, (_GRAIN_TILE, _GRAIN_TILE, 3)).clip(6, 255).astype(np.uint8)
        page = np.tile(tile, (height // _GRAIN_TILE + 1, width // _GRAIN_TILE + 1, 1))[:height, :width].copy()
        page -= np.linspace(0, 5, width).astype(np.uint8)[:, None]
        for x, y in rng.integers(0, (width, height), (150, 2)).tolist():
            cv2.circle(page, (x, y), self.dpi // 150, (120, 120, 120), -1)
        return page

    def _lay(self, paper: Pixels, page: Pixels) -> Transform:
        """Paint the print on the page, and answer where it went."""
        turned = Transform.placing(Point(0, 0), Point(0, 0), 1, self.skew)
        extent = Box.around(turned.points(Box(-0.5, -0.5, *paper.shape[1::-1]).corners))
        size = np.ceil([extent.width, extent.height]).astype(int)
        left, top = (np.multiply(self.place, page.shape[1::-1] - size)).astype(int).tolist()
        laid = turned.then(Transform(1, -complex(extent.left + 0.5, extent.top + 0.5)))
        part = page[top : top + size[1] + 8, left : left + size[0] + 8]
        size = part.shape[1::-1]
        cover = cv2.warpAffine(np.ones(paper.shape, np.float32), laid.matrix, size)
        ink = cv2.warpAffine(paper, laid.matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        behind = part.astype(np.float32)
        if self.worn:
            behind *= 1 - 0.25 * cv2.blur(cover, (self.dpi // 100,) * 2, anchor=(self.dpi // 100 - 1,) * 2)
            ink = ink + np.random.default_rng(0).normal(0, 1.2, ink.shape)
        part[:] = np.rint(cover * ink + (1 - cover) * behind).clip(0, 255)
        return laid.then(Transform(1, complex(left, top)))
