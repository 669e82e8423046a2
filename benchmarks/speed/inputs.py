"""Photos of London's test people, and galleries of made-up strangers."""

import io
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

import passframe
from benchmarks.strangers import fill
from passframe.services.matcher.core import Matcher
from training.datasets import Sample, samples

_PEOPLE = 8


class Inputs:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._people = samples("london", "development", expression="neutral", view="front")[:_PEOPLE]

    @cached_property
    def photos(self) -> dict[str, list[Path]]:
        makers = {"413×531": _passport_size, "12 MP": _phone_size}
        files = {
            size: [self.folder / f"{size}-{each.person}.jpg" for each in self._people] for size in makers
        }
        for size, make in makers.items():
            for sample, file in zip(self._people, files[size], strict=True):
                make(sample).save(file, quality=92)
        return files

    @property
    def small(self) -> list[Path]:
        return self.photos["413×531"]

    def copies(self, count: int) -> Path:
        """A folder of passport-size photos."""
        (folder := self.folder / f"copies-{count}").mkdir(exist_ok=True)
        for number in range(count):
            (folder / f"{number}.jpg").write_bytes(self.small[number % _PEOPLE].read_bytes())
        return folder

    def gallery(self, size: int) -> Path:
        """The default encoder's, filled with strangers."""
        if not (folder := self.folder / f"gallery-{size}").exists():
            with passframe.Gallery(folder) as gallery:
                gallery.enroll_many((file, file.stem) for file in self.small)
                matcher = Matcher.open(folder, None)
                fill(matcher.store, matcher.searcher().encoder, size - _PEOPLE)
        return folder


def _passport_size(sample: Sample) -> Image.Image:
    return Image.open(io.BytesIO(passframe.crop(sample.path).content)).resize(
        (413, 531), Image.Resampling.LANCZOS
    )


def _phone_size(sample: Sample) -> Image.Image:
    """Enlarged, with a sensor's noise: without it the file is too small and decodes too fast."""
    large = Image.open(sample.path).resize((3024, 4032), Image.Resampling.BICUBIC, (169, 0, 1181, 1350))
    noise = np.random.default_rng(0).integers(-4, 5, (4032, 3024, 1), np.int16)
    return Image.fromarray((np.asarray(large) + noise).clip(0, 255).astype(np.uint8))
