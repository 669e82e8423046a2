"""The light, background and image checks: good faces held by group, and synthesised faults missed.

Which faces are good is model-labelled. Every face but London's is moved before a plain wall first.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from benchmarks.accuracy.groups import chosen_split, held, print_held
from benchmarks.accuracy.trial import Trial, synthesised_trials, unseen_photos
from passframe.common.detection import Detection
from passframe.common.report import Finding
from passframe.evaluation.rates import Rate
from passframe.services.analyzer.judge import Judge
from passframe.services.analyzer.sitter import Sitter
from training.clean import CleanPhoto
from training.datasets import Sample, Split
from training.faults.fault import Fault
from training.faults.harmless import HARMLESS
from training.photography import CHECKS, FAULTS, PROFILE, frontal, in_studio, sharp, spoiled, varied, well_lit

_LIGHT = [name for name, check in CHECKS.items() if check.group == "light"]
_SPOILED_FACES = 100  # of FairFace, for each fault


def trials() -> Iterator[Trial]:
    """On London's development people. Harmless changes of their photos count as good photos too."""
    changed = [varied(photo, way) for way in HARMLESS for photo in unseen_photos()]
    for trial in synthesised_trials(FAULTS):
        yield replace(trial, good=trial.good + [_finding(trial.check, detection) for detection in changed])


def print_tables(split: Split) -> None:
    lit = well_lit("fairface", split)
    print_held("FairFace, well lit: held", _findings(lit, _LIGHT))
    image = _findings(frontal("fairface", split), ["ink_or_crease"])
    print_held("FairFace: held", image | _findings(sharp("fairface", split), ["sharpness"]))
    print_held("Congress: held", _findings(frontal("congress_pairs", split), ["ink_or_crease", "sharpness"]))
    faces = [photo for photo in map(in_studio, lit[:_SPOILED_FACES]) if photo.detection.face]
    print(
        "\n| Check | Fault of a kind held out | Missed on London | Missed on FairFace |\n" + "|---" * 4 + "|"
    )
    for fault in FAULTS:
        if fault.held_out:
            # FairFace's crops show too little wall to spoil.
            on_faces = "" if CHECKS[fault.check].group == "background" else _missed(fault, faces)
            print(f"| `{fault.check}` | {fault.way} | {_missed(fault, unseen_photos())} | {on_faces} |")


def _findings(good: Iterable[Sample], checks: Sequence[str]) -> dict[str, list[tuple[Sample, Finding]]]:
    found: dict[str, list[tuple[Sample, Finding]]] = {check: [] for check in checks}
    for sample in good:
        detection = in_studio(sample).detection
        if detection.face:
            for check in checks:
                found[check].append((sample, _finding(check, detection)))
    return found


def _missed(fault: Fault, photos: Iterable[CleanPhoto]) -> Rate:
    detections = (spoiled(photo, fault) for photo in photos)
    return Rate.of(detection.face and not held(_finding(fault.check, detection)) for detection in detections)


def _finding(check: str, detection: Detection) -> Finding:
    return Judge(PROFILE).finding(CHECKS[check], Sitter.of(detection))


if __name__ == "__main__":
    print_tables(chosen_split(__doc__))
