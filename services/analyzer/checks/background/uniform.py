"""A plain wall: no pattern, no objects and no steep fall of the light."""

import cv2
import numpy as np

from passframe.common.arrays import Mask
from passframe.common.profile import Profile
from passframe.common.report import Outcome
from passframe.common.rules import default_rule
from passframe.services.analyzer.advice import Advice, Remedy
from passframe.services.analyzer.check import Part, Reading, Readings, check
from passframe.services.analyzer.colour import Levels
from passframe.services.analyzer.sitter import Sitter
from passframe.services.analyzer.wall import NO_WALL, Wall

_PLAIN = Advice(
    "background_not_plain",
    "Background not plain",
    "The background is not plain. Stand before a bare wall or sheet, with no pattern, folds or objects.",
)
_EVEN = Advice(
    "background_uneven",
    "Background uneven",
    "The background is uneven. Stand before a plain one, and light it evenly.",
)
_REMOVED = Advice(
    "background_removed",
    "Background removed",
    "The background was removed, which offices do not allow. Send the photo as it was taken.",
    Remedy.RESEND,
)

_STRAY_HAIR = 0.25  # eye distances from the person
_EDGE = 5  # levels a pixel
_OTHER_COLOUR = (60, 10, 10)  # levels of luma and chroma
# Judgement, tried on loose hair and tiles painted round the training and calibration people.
_STRAND_WIDTH, _STRAND_REACH = 0.25, 0.7  # eye distances
_STRAND_DEPTH = 8  # levels
# Square eye distances. Less than this is mostly hair's fringe or a print's rim: Germany's specimen
# shows 0.26, and nearly all of London's crops over 1.
_ENOUGH_TO_FAIL = 0.5


@check(
    "Plain background",
    Part.FRAME,
    {
        "gradient": _PLAIN,
        "grain": _PLAIN,
        "edges": _PLAIN,
        "objects": _PLAIN,
        "spread": _EVEN,
        "cut_out": _REMOVED,
    },
    causes=("more_faces", "too_dark"),
)
def background_uniform(sitter: Sitter, profile: Profile) -> Readings:
    if sitter.detection.source.cut_out:  # the white that stands in for it says nothing
        return {"cut_out": Reading(1, worst=Outcome.REVIEW)}
    wall = sitter.wall
    if wall is None:
        return NO_WALL
    far = wall.mask & (wall.gap > _STRAY_HAIR)
    judged = far if 3 * wall.area(far) > wall.area(wall.mask) else wall.mask
    readings = _readings(wall, judged)
    if _within(readings, bands=1):
        return readings
    if wall.outlined:
        strands = _strands(wall)
        readings = _readings(wall, _without(judged, _rooted(wall, strands)))
        spoilt_without_hair = not _within(_readings(wall, _without(judged, strands)), bands=0)
        if spoilt_without_hair and wall.area(wall.mask) >= _ENOUGH_TO_FAIL:
            return readings
    # What spoils the wall may be hair, so a person must decide.
    return {name: Reading(value, worst=Outcome.REVIEW) for name, value in readings.items()}


def _readings(wall: Wall, mask: Mask) -> dict[str, float]:
    judged = np.flatnonzero(mask)
    slope = wall.slope.take(judged)
    levels = Levels(wall.grey.take(judged))
    alike = cv2.inRange(wall.ycc, wall.colour_ycc - _OTHER_COLOUR, wall.colour_ycc + _OTHER_COLOUR)
    count = len(judged)
    return {
        # Capped, so that one lock of hair counts for little.
        "gradient": np.minimum(slope, 2 * _EDGE).sum() / count,
        "grain": np.minimum(wall.grain.take(judged), 2 * _EDGE).sum() / count,
        "edges": np.count_nonzero(slope > _EDGE) / count,
        "objects": 1 - np.count_nonzero(alike.take(judged)) / count,
        "spread": (levels.at(0.96) - levels.at(0.04)) / max(levels.at(0.96), 128),
    }


def _within(readings: dict[str, float], bands: float) -> bool:
    rules = (default_rule("background_uniform", name) for name in readings)
    return all(
        limit.margin(value) >= bands * band
        for (limit, band), value in zip(rules, readings.values(), strict=True)
    )


def _strands(wall: Wall) -> Mask:
    """Loose hair is thin, darker than the wall, and near the head."""
    width = 2 * round(_STRAND_WIDTH * wall.scale / 2) + 1
    depth = cv2.morphologyEx(wall.grey, cv2.MORPH_BLACKHAT, np.ones((width, width), np.uint8))
    strands: Mask = (depth > _STRAND_DEPTH) & (wall.gap < _STRAND_REACH) & wall.mask
    return strands


def _rooted(wall: Wall, strands: Mask) -> Mask:
    """Those that start at the person and stay near, if only to leave a tight crop. Joints of tiles run on."""
    _, labels = cv2.connectedComponents(strands.view(np.uint8))
    roots = labels[strands & (wall.gap < _STRAY_HAIR)]
    running_on = labels[_widened(wall.gap >= _STRAND_REACH)]
    return np.isin(labels, np.setdiff1d(roots, running_on))


def _without(judged: Mask, strands: Mask) -> Mask:
    """Unless they take half the wall, as a pattern does."""
    rest = judged & ~_widened(strands)
    return rest if 2 * rest.sum() > judged.sum() else judged


def _widened(mask: Mask) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((3, 3), np.uint8)).view(np.bool_)
