"""Whether each profile's crop, written to a file and measured afresh, passes that profile's geometry."""

from collections import Counter

import numpy as np

from passframe.common.crop import CropOptions
from passframe.common.errors import BadInputError
from passframe.common.profiles import builtin_profile, profile_names
from passframe.common.report import Outcome
from passframe.services.analyzer.judge import Judge
from passframe.services.analyzer.registry import checks_in
from passframe.services.analyzer.sitter import Sitter
from training.clean import DETECTOR
from training.datasets import Sample, samples

CHECKS = checks_in("frame")
# London's marked points.
_CHIN, _EYE_CORNERS = 129, ((18, 22), (23, 27))


def recheck(sample: Sample, name: str) -> str:
    """ "pass", the reason why there is no crop, or the checks that it does not pass."""
    profile = builtin_profile(name)
    try:
        crop = DETECTOR.crop(sample.read(), CropOptions(profile))
    except BadInputError as error:
        return error.reason
    sitter = Sitter.of(DETECTOR.detect(crop.content))
    missed = [
        key
        for key, check in CHECKS.items()
        if Judge(profile).finding(check, sitter).outcome is not Outcome.PASS
    ]
    return " and ".join(missed) or "pass"


def _spreads() -> None:
    errors = []
    for sample in samples("london", "development", view="front"):
        if sample.labels["template"]:
            marks, face = sample.marked_points(), DETECTOR.detect(sample.read()).require_face()
            left, right = marks[np.array(_EYE_CORNERS)].mean(axis=1)
            distance = np.hypot(*(right - left)) / face.eyes.distance - 1
            shift = ((left + right) / 2 - face.eyes.midpoint) / face.head.height
            errors.append((distance, *shift, (marks[_CHIN, 1] - face.head.chin.y) / face.head.height))
    names = "eye distance", "eyes across (of head height)", "eyes down", "chin"
    spreads = np.sqrt(np.mean(np.square(errors), axis=0))
    print(
        f"RMS error on {len(errors)} fronts:", *(f"{n} {s:.1%};" for n, s in zip(names, spreads, strict=True))
    )


def main() -> None:
    _spreads()
    print("\n| Profile | London fronts |\n|---|---|")
    for name in profile_names():
        if "-" not in name or name.endswith("-junior"):  # the other variants change no geometry
            outcomes = Counter(recheck(sample, name) for sample in samples("london", view="front"))
            print(
                f"| {name} | {', '.join(f'{count} {what}' for what, count in outcomes.most_common())} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
