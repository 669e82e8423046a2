"""The Subject checks and `proportions`: good faces held by group, and real and synthesised faults missed.

FairFace's labels for these checks are model-labelled, from contact sheets that showed no check's answer.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from benchmarks.accuracy.groups import chosen_split, held, print_held
from benchmarks.accuracy.trial import Trial, synthesised_trials
from passframe.common.profile import CheckName
from passframe.common.profiles import builtin_profile
from passframe.common.report import Finding
from passframe.evaluation.rates import Rate
from passframe.services.analyzer.judge import Judge
from passframe.services.analyzer.registry import checks_in
from passframe.services.analyzer.sitter import Sitter
from training.clean import CleanPhoto
from training.datasets import Split, samples
from training.detections import detection_of
from training.faults import head
from training.faults.subject import FAULTS
from training.subject.cases import Case, sitter_in
from training.subject.truth import model_labels, truth_of

CHECKS = checks_in("subject")
STRETCHES = (0.8, 1.2)
_JUDGE = Judge(builtin_profile("icao"))
_SETS = ("fairface", "pointing04", "genki4k")
_TURNS = (0, 3, 5, 8, 10, 15, 20)  # degrees
# The model labels of a face that is good for each check, and of one that is not.
_GOOD: dict[CheckName, dict[str, str]] = {
    "frontal_pose": {"pose": "frontal"},
    "gaze": {"gaze": "camera"},
    "eyes_open": {"eyes": "open", "gaze": "camera"},  # so that both are plainly seen
    "mouth_closed": {"mouth": "closed"},
    "neutral_expression": {"smile": "none", "brows": "relaxed"},
    "proportions": {"eyes": "open", "mouth": "closed"},
}
_FAULTY: tuple[tuple[CheckName, str, str], ...] = (
    ("gaze", "gaze", "away"),
    ("eyes_open", "eyes", "shut"),
    ("mouth_closed", "mouth", "open"),
    ("neutral_expression", "smile", "smile"),
    ("neutral_expression", "brows", "frown"),
    ("neutral_expression", "brows", "raised"),
)


@cache
def real_cases(split: Split = "test") -> list[Case]:
    """Every photo in which a face is found, as it is."""
    photos = (sample for name in _SETS for sample in samples(name, split))
    found = ((sample, detection_of(sample)) for sample in photos)
    return [Case(sample, Sitter.of(seen), truth_of(sample)) for sample, seen in found if seen.face]


def trials() -> Iterable[Trial]:
    """Real faults with their makers' labels, and the ways of synthesising that were held out."""
    yield _trial("frontal_pose", "Pointing'04", "pointing04", lambda c: c.truth["yaw"] or c.truth["pitch"])
    yield _trial("neutral_expression", "GENKI's smiles", "genki4k", lambda case: case.truth["smile"])
    yield from synthesised_trials(FAULTS)


def print_tables(split: Split) -> None:
    good = {check: _labelled(split, labels) for check, labels in _GOOD.items()}
    findings = {check: [(c.sample, _finding(check, c.sitter)) for c in own] for check, own in good.items()}
    print_held("FairFace, good faces: held", findings)
    frontal = {
        check: [(sample, finding) for sample, finding in own if model_labels(sample)["pose"] == "frontal"]
        for check, own in findings.items()
    }
    print_held("Those that also face the camera: held", frontal)
    stretched = {
        f"× {ratio}": [
            (case.sample, _finding("proportions", sitter))
            for case in good["proportions"]
            if (sitter := sitter_in(head.stretched(case.sitter.closeup.pixels, ratio)))
        ]
        for ratio in STRETCHES
    }
    print_held("FairFace, stretched: held", stretched)
    print("\n| Real fault | Check | Held |\n|---|---|---|")
    for check, feature, judgement in _FAULTY:
        rate = Rate.of(held(_finding(check, case.sitter)) for case in _labelled(split, {feature: judgement}))
        print(f"| FairFace, {feature}: {judgement} | `{check}` | {rate} |")
    for angle in (15, 30):
        turned = (
            c for c in _of("pointing04", split) if max(abs(c.truth["yaw"]), abs(c.truth["pitch"])) == angle
        )
        rate = Rate.of(held(_finding("frontal_pose", case.sitter)) for case in turned)
        print(f"| Pointing'04, {angle}° at most | `frontal_pose` | {rate} |")


def print_turns(photos: Sequence[CleanPhoto]) -> None:
    """Every other face is turned the other way."""
    print("\n| Turned by | Yaw read | Held | Pitch read | Held |\n" + "|---" * 5 + "|")
    signs = np.resize([1, -1], len(photos))
    for degrees in _TURNS:
        cells = []
        for axis in ("yaw", "pitch"):
            readings, holds = [], []
            for photo, sign in zip(photos, signs, strict=True):
                turned = head.retaken(photo.pixels, photo.detection.require_face(), **{axis: sign * degrees})
                if sitter := sitter_in(turned):
                    finding = _finding("frontal_pose", sitter)
                    readings += [sign * one.value for one in finding.measures if one.name == axis]
                    holds.append(held(finding))
            cells += [f"{np.mean(readings):.1f} ± {np.std(readings):.1f}", str(Rate.of(holds))]
        print(f"| {degrees}° | {' | '.join(cells)} |")


def _of(dataset: str, split: Split) -> Iterator[Case]:
    return (case for case in real_cases(split) if case.sample.dataset == dataset)


def _labelled(split: Split, labels: Mapping[str, str]) -> list[Case]:
    return [case for case in _of("fairface", split) if labels.items() <= model_labels(case.sample).items()]


def _trial(check: CheckName, data: str, dataset: str, faulty: Callable[[Case], float]) -> Trial:
    good, bad = (
        [_finding(check, case.sitter) for case in _of(dataset, "test") if bool(faulty(case)) is kind]
        for kind in (False, True)
    )
    return Trial(check, data, "real", good, bad)


def _finding(check: CheckName, sitter: Sitter) -> Finding:
    return _JUDGE.finding(CHECKS[check], sitter)


if __name__ == "__main__":
    print_tables(chosen_split(__doc__))
