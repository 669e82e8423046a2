"""The Subject checks on test people: real faults, and the ways of synthesising that were held out."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from benchmarks.accuracy.trial import Trial, synthesised_trials
from passframe.common.photo import decode
from passframe.common.profile import CheckName
from passframe.common.profiles import builtin_profile
from passframe.services.analyzer.judge import Judge
from passframe.services.analyzer.registry import checks_in
from training.datasets import samples
from training.faults.subject import FAULTS
from training.subject.cases import Case, sitter_in
from training.subject.truth import DATASETS, model_labels, truth_of

CHECKS = checks_in("subject")
_IN_THE_WILD = tuple(name for name in DATASETS if name not in ("london", "pointing04"))


@cache
def real_cases() -> list[Case]:
    """Every labelled test photo in which a face is found, as it is."""
    labelled = [
        s for name in DATASETS for s in samples(name, "development", "test") if truth_of(s) or model_labels(s)
    ]
    found = ((sample, sitter_in(decode(sample.read(), 675)[1].pixels)) for sample in labelled)
    return [Case(sample, sitter, truth_of(sample)) for sample, sitter in found if sitter]


def trials() -> Iterable[Trial]:
    yield from _real_trials()
    yield from synthesised_trials(FAULTS)


def _real_trials() -> Iterator[Trial]:
    def turned(case: Case) -> bool:
        return bool(case.truth["yaw"] or case.truth["pitch"])

    def looks_away(case: Case) -> bool | None:
        return {"away": True, "camera": False}.get(model_labels(case.sample).get("gaze", ""))

    def known(key: str) -> Callable[[Case], float | None]:
        return lambda case: case.truth.get(key)

    yield _real("frontal_pose", "Pointing'04, frontal against the rest", ("pointing04",), turned)
    yield _real("eyes_open", "eight sets; model-labelled after ranking", DATASETS, known("left_eye"))
    yield _real("mouth_closed", "London, neutral against teeth showing", ("london",), known("mouth"))
    yield _real("mouth_closed", "web photos; model-labelled", _IN_THE_WILD, known("mouth"))
    yield _real("neutral_expression", "GENKI", ("genki4k",), known("smile"))
    yield _real("neutral_expression", "London", ("london",), known("smile"))
    yield _real("gaze", "web photos; model-labelled", _IN_THE_WILD, looks_away)


def _real(
    check: CheckName, data: str, datasets: tuple[str, ...], faulty: Callable[[Case], float | None]
) -> Trial:
    cases, profile = (
        [case for case in real_cases() if case.sample.dataset in datasets],
        builtin_profile("icao"),
    )
    good, bad = (
        [Judge(profile).finding(CHECKS[check], c.sitter) for c in cases if faulty(c) == kind]
        for kind in (0, 1)
    )
    return Trial(check, data, "real", good, bad)
