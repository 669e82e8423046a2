"""Measures the scores that impostors' searches reach, by gallery size, for the matcher's thresholds.json.

No test person searches, and neither does anyone whom the encoder was fitted on.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from passframe.common.arrays import Floats
from passframe.services.matcher.comparing import DecisionRule
from passframe.services.matcher.distance import Neighbour
from passframe.services.matcher.encoders import Encoder, load_encoder
from passframe.services.matcher.requests import Search
from passframe.services.matcher.scanning import Scan
from passframe.services.matcher.thresholds import THRESHOLDS_FILE, Thresholds
from training.archive import Face, MemoryGallery, archive
from training.datasets import Split

SIZES = (20, 40, 100, 300, 1000, 3000, 10_000)
RATES = (0.005, 0.03, 0.3)
_FITTED_ON: dict[str, tuple[Split, ...]] = {"resnet": (), "eigenface": ("train",)}
_SEARCHES = 2500  # at each size, at least
_SEARCHES_TO_A_GALLERY = 100
_FEWEST_EVENTS = 5  # below a score, for a family's rate to count as measured
# Aim under the asked rate, so that the sampling error of another population's strangers stays within it.
_MARGIN = 0.85
_ALWAYS_BOTH_SIDES = Search(false_alarm_rate=1e-12, review_rate=0.99)


def searches(
    encoder: Encoder, gallery: MemoryGallery, probes: Floats, left_out: Sequence[str], search: Search
) -> list[tuple[list[Neighbour], DecisionRule]]:
    """Each probe's neighbours, and the rule that the matcher decides them by."""
    scan = Scan(gallery, None, encoder, search, gallery.learnt)
    found = scan.nearest(probes, left_out)
    return list(zip(found, scan.gallery_rules(probes, found, left_out), strict=True))


def galleries(
    enrolled: Sequence[Face], probes: Sequence[Face], size: int, least: int, seed: int
) -> Iterator[tuple[list[Face], Sequence[Face]]]:
    """Random galleries, each with some of the probes. All probes come equally often, `least` times in all."""
    random = np.random.default_rng([seed, size])
    turns = list(probes) * -(-least // len(probes))
    for start in range(0, len(turns), _SEARCHES_TO_A_GALLERY):
        rows = random.choice(len(enrolled), min(size, len(enrolled)), replace=False)
        yield [enrolled[row] for row in rows], turns[start : start + _SEARCHES_TO_A_GALLERY]


def fit_thresholds(encoder: Encoder) -> Thresholds:
    enrolled = archive(encoder)[0]
    strangers = [face for face in enrolled if _may_calibrate(face, _FITTED_ON[encoder.name])]
    return Thresholds(
        SIZES, RATES, tuple(_thresholds_at(encoder, enrolled, strangers, size) for size in SIZES)
    )


def _may_calibrate(face: Face, fitted_on: tuple[Split, ...]) -> bool:
    """FairFace's people recur, so they are no strangers. No encoder is fitted on the Congress sets."""
    if face.family == "fairface" or face.warned or face.sample.split in ("test", "development"):
        return False
    return face.family == "congress" or face.sample.split not in fitted_on


def _thresholds_at(
    encoder: Encoder, enrolled: list[Face], strangers: list[Face], size: int
) -> tuple[float, ...]:
    """At each rate, the lowest score of all strangers together and of each family that can show the rate."""
    scores, families = [], []
    for members, probes in galleries(enrolled, strangers, size, _SEARCHES, seed=0):
        templates, ids = np.array([face.template for face in probes]), [face.person for face in probes]
        found = searches(encoder, MemoryGallery.of(members), templates, ids, _ALWAYS_BOTH_SIDES)
        for face, (neighbours, rule) in zip(probes, found, strict=True):
            if rule.impostors:
                scores.append(rule.impostors.score(neighbours[0].distance))
                families.append(face.family)
    people = Counter(face.family for face in strangers)
    thresholds = []
    for rate in RATES:
        shown = [family for family, count in people.items() if count * rate >= _FEWEST_EVENTS]
        groups = [scores, *(np.compress(np.equal(families, family), scores) for family in shown)]
        thresholds.append(round(min(float(np.quantile(group, _MARGIN * rate)) for group in groups), 3))
    return tuple(thresholds)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    measured = {name: fit_thresholds(load_encoder(name)) for name in _FITTED_ON}
    THRESHOLDS_FILE.write_bytes(msgspec.json.encode(measured) + b"\n")


if __name__ == "__main__":
    main()
