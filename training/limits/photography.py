"""The limits of the light, background and image checks, and of the hem of a head covering.

Good photos are London's, with harmless changes, and where a snapshot can be good, well-lit ones of other
sets. Faulty ones are synthesised on the same people. The wall's colour and a file's coding are not fitted:
their limits say what is allowed, and limits.toml gives the reasons.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from statistics import median
from typing import cast

import numpy as np

from passframe.common.detection import Detection
from passframe.services.analyzer.check import Reading
from passframe.services.analyzer.checks.coverings.hem import hem
from passframe.services.analyzer.sitter import Sitter
from training.clean import CleanPhoto, clean_photos
from training.datasets import Split, samples
from training.detections import detection_of
from training.faults.fault import trained_on
from training.faults.harmless import HARMLESS
from training.limits.bands import Fields, Side, fit_limit
from training.photo_labels import free_of
from training.photography import CHECKS, FAULTS, PROFILE, frontal, in_studio, spoiled, varied, well_lit

_SPLITS: tuple[Split, ...] = ("train", "calibration", "development")
# Each harmless change is made on one London photo in so many, and each fault on one photo in so many.
_CHANGED_EVERY, _SPOILED_EVERY, _SNAPSHOTS_SPOILED_EVERY = 2, 3, 16
# A fault that reads like this share of the good photos fell where it does not show, such as behind hair.
_USUAL = 0.98
_MARKS_HELD = 0.025  # snapshots show collars, hats and patterns where a passport photo has none
_MARKS_BAND = 2  # log odds; failure then starts about halfway to the typical synthesised mark


@dataclass(frozen=True)
class Fit:
    side: Side
    ways: tuple[str, ...]  # the faults that this measure must catch; other measures catch the rest
    snapshots: bool = False  # whether the other sets' well-lit faces count too
    held: float = 0.005  # of the good photos, at most; they are harder than a studio's


_FITS = {
    "exposure.highlights": [Fit("min", ("low gain", "backlit"), snapshots=True)],
    "exposure.whites": [Fit("min", ("low gain", "wrong gamma"), held=0.001)],
    "exposure.luminance_mean": [Fit("max", ("high gain",), snapshots=True)],
    "exposure.clipped": [Fit("max", ("high gain",), snapshots=True)],
    "exposure.eye_level": [Fit("max", ("high gain",))],
    "contrast.michelson": [Fit("min", ("flattened",), snapshots=True)],
    "contrast.dynamic_range": [Fit("min", (), held=0.002)],  # dark skin spans fewer levels
    "contrast.span": [Fit("max", ("harsh",), snapshots=True)],
    "natural_colour.saturation": [Fit("min", ("greyscale",), snapshots=True)],
    "natural_colour.hue": [Fit("min", (), snapshots=True), Fit("max", ("sepia",), snapshots=True)],
    "natural_colour.skin_distance": [Fit("max", ("oversaturated", "turned hue"), snapshots=True)],
    "natural_colour.tint": [Fit("max", ("tinted lamp", "sepia"))],
    "face_shadow.brow": [Fit("min", ("under a brim",), snapshots=True)],
    "red_eye.redness": [Fit("max", ("red discs", "one dim eye"))],
    "background_uniform.grain": [Fit("max", ("tiles", "weave"))],
    "background_uniform.edges": [Fit("max", ("clutter",))],
    "background_uniform.objects": [Fit("max", ("gradient",))],
    "background_uniform.spread": [Fit("max", ("two tones", "gradient"), held=0.002)],
    "sharpness.detail": [Fit("min", ("Gaussian blur", "blur under noise", "motion", "smooth enlarging"))],
    "pixelation.grid": [Fit("max", ("averaged blocks", "blocks saved as JPEG"))],
    "pixelation.finest_detail": [Fit("min", ("smooth enlarging",))],
    # Synthesised faults of these kinds say little about real ones, so only the good photos count.
    "face_shadow.jaw": [Fit("min", (), snapshots=True, held=0.0005)],
    "face_shadow.sides": [Fit("min", (), held=0.0001)],
    "skin_flash.whiteness": [Fit("max", (), snapshots=True, held=0.006)],
    "background_uniform.gradient": [Fit("max", (), held=0.0005)],
    "background_shadow.depth": [Fit("max", (), held=0.008)],
}


def limits() -> dict[str, Fields]:
    fitted = {measure: _both_sides([_fit(measure, fit) for fit in fits]) for measure, fits in _FITS.items()}
    return fitted | {"ink_or_crease.evidence": _marks(), "head_covering.hem": _hem()}


def _fit(measure: str, fit: Fit) -> Fields:
    check = measure.partition(".")[0]
    good, faulty = list(_good(snapshots=False)[measure]), []
    if fit.snapshots:
        good += _good(snapshots=True)[measure]
    for way in fit.ways:
        for snapshots in {False, fit.snapshots}:
            faulty += _faulty(check, way, snapshots)[measure]
    sign = 1 if fit.side == "max" else -1
    usual = np.quantile(sign * np.array(good), _USUAL)
    shown = [reading for reading in faulty if sign * reading > usual]
    fields = fit_limit(fit.side, good, shown, held=fit.held, of="good portraits")
    if not shown:
        return fields
    # Failure starts halfway on to the typical fault. By the good photos' spread alone, a measure that is
    # zero on most of them would get next to no band.
    return _with_band(fields, fit.side, sign * (median(shown) - _review_start(fields, fit.side)) / 4)


def _both_sides(fitted: list[Fields]) -> Fields:
    """A line has one band, so the narrower is kept."""
    if len(fitted) == 1:
        return fitted[0]
    low, high = fitted
    band = min(_number(own, "band") for own in fitted)
    return _with_band(low, "min", band) | _with_band(high, "max", band)


def _with_band(fields: Fields, side: Side, band: float) -> Fields:
    """The limit moves so that review starts where it did."""
    return fields | {side: _review_start(fields, side) + (band if side == "max" else -band), "band": band}


def _review_start(fields: Fields, side: Side) -> float:
    band = _number(fields, "band")
    return _number(fields, side) + (-band if side == "max" else band)


def _number(fields: Fields, name: str) -> float:
    return cast(float, fields[name])


@cache
def _photos(snapshots: bool) -> list[CleanPhoto]:
    if not snapshots:
        return list(clean_photos(*_SPLITS))
    chosen = [*well_lit("fairface", *_SPLITS), *well_lit("generated", *_SPLITS)]
    moved = map(in_studio, [*chosen, *frontal("congress_pairs", *_SPLITS)])
    return [photo for photo in moved if photo.detection.face and photo.detection.face.landmarks]


@cache
def _good(snapshots: bool) -> dict[str, list[float]]:
    detections = (photo.detection for photo in _photos(snapshots)) if snapshots else _changed()
    return _readings(detections, [name for name in CHECKS if name != "ink_or_crease"])


def _changed() -> Iterator[Detection]:
    for turn, way in enumerate(HARMLESS):
        for photo in _photos(snapshots=False)[turn % _CHANGED_EVERY :: _CHANGED_EVERY]:
            yield varied(photo, way)


@cache
def _faulty(check: str, way: str, snapshots: bool) -> dict[str, list[float]]:
    (fault,) = (fault for fault in trained_on(FAULTS) if (fault.check, fault.way) == (check, way))
    every = _SNAPSHOTS_SPOILED_EVERY if snapshots else _SPOILED_EVERY
    photos = _photos(snapshots)[FAULTS.index(fault) % every :: every]
    return _readings((spoiled(photo, fault) for photo in photos), [check])


def _readings(detections: Iterable[Detection], checks: list[str]) -> dict[str, list[float]]:
    values = defaultdict(list)
    for sitter in (Sitter.of(detection) for detection in detections if detection.face):
        for check in checks:
            readings = CHECKS[check].read(sitter, PROFILE)
            for name, reading in readings.items() if isinstance(readings, dict) else ():
                values[f"{check}.{name}"].append(reading.value if isinstance(reading, Reading) else reading)
    return values


def _marks() -> Fields:
    """Only on people whom the network has not seen."""
    sets = ("fairface", "generated", "congress_pairs")
    detections = (in_studio(sample).detection for name in sets for sample in frontal(name, "calibration"))
    good = _readings(detections, ["ink_or_crease"])["ink_or_crease.evidence"]
    return _with_band(fit_limit("max", good, held=_MARKS_HELD, of="unmarked faces"), "max", _MARKS_BAND)


def _hem() -> Fields:
    """Hair, against the one real headband that the sets have."""
    sets = ("london", "congress_pairs", "generated")
    bare = [sample for name in sets for sample in frontal(name, *_SPLITS) if free_of(sample, "head_covering")]
    banded = samples("debruine_cc0", series="zoom")
    good, faulty = ([hem(Sitter.of(detection_of(sample))) for sample in own] for own in (bare, banded))
    return fit_limit("max", good, faulty, of="bare heads")
