"""Prints what every light, background and image measure reads on good and on bad photos, beside its limit.

Test people and held-out faults are never read here.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from passframe.common.detection import DetectOptions, Photo
from passframe.common.profiles import builtin_profile
from passframe.services.analyzer.check import Check
from passframe.services.analyzer.judge import Judge
from passframe.services.analyzer.registry import checks_in
from passframe.services.analyzer.sitter import Sitter
from training.clean import DETECTOR, clean_photos
from training.faults import background, image, light
from training.faults.harmless import HARMLESS, apply_harmless

FAULTS = light.FAULTS + background.FAULTS + image.FAULTS
CHECKS = checks_in("light", "background", "image")
_PROFILE = builtin_profile("icao")


def _sitters(photos: Iterable[Photo]) -> list[Sitter]:
    detections = (DETECTOR.detect(photo, DetectOptions(crop_to=_PROFILE)) for photo in photos)
    return [Sitter.of(detection) for detection in detections if detection.face]


def _print_readings(check: Check, photos: str, sitters: list[Sitter]) -> None:
    values: dict[str, list[float]] = defaultdict(list)
    for sitter in sitters:
        for measure in Judge(_PROFILE).finding(check, sitter).measures:
            values[measure.name].append(measure.value)
    for name, own in values.items():
        limit, band = _PROFILE.rule(check.name, name)
        spread = " | ".join(f"{value:.3g}" for value in np.percentile(own, (1, 50, 99)))
        print(f"| {check.name} | {name} | {limit} ± {band} | {photos} | {spread} |")


def main() -> None:
    photos = list(clean_photos("train", "calibration"))
    good = _sitters(apply_harmless(way, photo) for way in HARMLESS for photo in photos)
    print("| Check | Measure | Limit | Photos | 1 % | Median | 99 % |\n" + "|---" * 7 + "|")
    for name, check in CHECKS.items():
        _print_readings(check, "good", good)
        for fault in FAULTS:
            if fault.check == name and not fault.held_out:
                spoiled = (
                    fault.apply(photo.pixels, photo.detection, photo.sample.person) for photo in photos
                )
                _print_readings(check, fault.way, _sitters(spoiled))


if __name__ == "__main__":
    main()
