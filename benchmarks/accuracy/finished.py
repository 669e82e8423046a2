"""Does a finished photo give its crop, and does a record pass when it is read back?

Run `python -m benchmarks.accuracy.finished [SPLIT...]`. London's fronts are cut to size at head heights
near both ends of each profile's range, and between them. Their wall is grey and some profiles want white,
so its colour is waived.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import cast

import numpy as np
from msgspec.structs import replace

import passframe
from passframe.common.errors import PassframeError
from passframe.common.framing import placement_error
from passframe.common.limit import Limit
from passframe.common.profile import Profile
from passframe.common.profiles import builtin_profile
from training.datasets import Sample, Split, samples

_PROFILES = ("icao", "schengen", "uk", "australia", "us", "canada", "china", "india")


def main(splits: list[Split]) -> None:
    rng = np.random.default_rng(0)
    sitters = samples("london", *splits, expression="neutral", view="front")
    for name in _PROFILES:
        profile, counts = replace(builtin_profile(name), waived=("background_colour",)), Counter[str]()
        for sitter in sitters:
            for photo in _finished(sitter, profile, rng):
                if passframe.check(photo, profile).verdict == "pass":
                    counts["pass as they are"] += 1
                    counts["pass as cropped"] += _passes(_cropped(photo, profile), sitter, "crop")
            record = passframe.export(sitter.path, "dg2", profile, pad=True)
            if record.verdict == "pass":
                counts["passing DG2s"] += 1
                counts["pass when read back"] += _passes(
                    passframe.check(record.content, profile), sitter, "DG2"
                )
        print(name, dict(counts), flush=True)


def _finished(sitter: Sample, profile: Profile, rng: np.random.Generator) -> Iterator[bytes]:
    limit = profile.geometry.head_height
    band = 1.2 * placement_error("head_height", limit)
    low, high = limit.low + band, limit.high - band
    for size in (low, rng.uniform(low, high), high):
        anywhere = replace(profile.geometry, head_height=Limit(0.1, 1), head_width=Limit(0.1, 1))
        studio = replace(profile, geometry=anywhere, crop=replace(profile.crop, head_height=size))
        yield passframe.crop(sitter.path, studio, pad=True).content


def _cropped(photo: bytes, profile: Profile) -> passframe.Report | PassframeError:
    try:
        return passframe.crop(photo, profile).report
    except PassframeError as error:
        return error


def _passes(result: passframe.Report | PassframeError, sitter: Sample, what: str) -> bool:
    if isinstance(result, PassframeError):
        print(" ", sitter.person, what, result.reason)
        return False
    if result.problems:
        print(
            " ", sitter.person, what, [(one.check, one.outcome.value, one.value) for one in result.problems]
        )
    return not result.problems


if __name__ == "__main__":
    main(cast(list[Split], sys.argv[1:] or ["development"]))
