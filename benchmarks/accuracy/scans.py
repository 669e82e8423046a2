"""Do passing prints still pass once scanned, and is any ordinary portrait taken for a scan?

Run `python -m benchmarks.accuracy.scans [SPLIT...]`. The scans are simulated, and so are the white walls.
"""

import io
import sys
from collections import Counter
from collections.abc import Iterator
from typing import cast

import cv2
import numpy as np
from PIL import Image

import passframe
from passframe.common.photo import decode
from passframe.common.view import View
from training.clean import DETECTOR, clean_photos
from training.datasets import Split, samples
from training.scanner import Scanner

_PROFILES = ("schengen", "uk", "icao", "australia")
_SCANS_OF_EACH = 4
_OTHER_SETS = ("congress_pairs", "generated", "us_congress", "debruine_cc0")


def scanned_prints(splits: list[Split]) -> None:
    rng, counts, errors = np.random.default_rng(0), Counter[str](), []
    for number, sample in enumerate(samples("london", *splits, expression="neutral", view="front")):
        profile = _PROFILES[number % len(_PROFILES)]
        picture = passframe.crop(sample.path, profile, pad=True).content
        if passframe.check(picture, profile).verdict != "pass":
            continue
        counts["passing prints"] += 1
        for scanner in (Scanner.drawn(rng) for _ in range(_SCANS_OF_EACH)):
            scan, corners = scanner.scan(decode(picture)[1].pixels)
            report = passframe.check(scan, profile)
            counts["scans"] += 1
            counts[f"scans that {report.verdict}"] += 1
            if found := report.source.scanned_print:
                errors.append(abs(found.outline - corners).max() / scanner.dpi * 25.4)
            if report.verdict != "pass":
                print(sample.person, profile, scanner, [(p.check, p.value) for p in report.problems])
    print(dict(counts))
    print(f"Found {len(errors)}; worst corner in mm: median {np.median(errors):.2f}, most {max(errors):.2f}")


def portraits(splits: list[Split]) -> None:
    taken = [DETECTOR.detect(photo).source.scanned_print is not None for photo in _on_white_walls(splits)]
    print(f"Portraits on a white wall taken for scans: {sum(taken)} of {len(taken)}")
    for dataset in _OTHER_SETS:
        photos = samples(dataset, *splits)
        names = [photo.path.name for photo in photos if DETECTOR.detect(photo.read()).source.scanned_print]
        print(f"{dataset}: {len(names)} of {len(photos)}", *names)


def _on_white_walls(splits: list[Split]) -> Iterator[bytes]:
    """Each sitter with the wall whitened, and overexposed until the white shirt melts into it too."""
    for photo in clean_photos(*splits):
        scene = photo.detection.scene
        assert scene
        assert scene.person is not None
        size = photo.pixels.shape[1::-1]
        person = View(scene.person, scene.view.transform).warp(photo.detection.frame.transform, size).pixels
        weight = person[..., None] / 255
        white = (weight * photo.pixels + (1 - weight) * 255).astype(np.uint8)
        burnt = cv2.convertScaleAbs(photo.pixels, alpha=1.35)
        for pixels in (white, burnt):
            for room in (0, 300):
                padded = np.pad(pixels, ((room, 0), (room, room), (0, 0)), mode="edge")
                file = io.BytesIO()
                Image.fromarray(padded).save(file, "JPEG", quality=92, dpi=(300, 300))  # a print's own scale
                yield file.getvalue()


if __name__ == "__main__":
    chosen = cast(list[Split], sys.argv[1:] or ["calibration", "development"])
    scanned_prints(chosen)
    portraits(chosen)
