"""The coverings checks on test people: real faults where there are some, and held-out ways of painting."""

from collections.abc import Iterable, Iterator, Sequence

from benchmarks.accuracy.groups import chosen_split, held, print_held
from benchmarks.accuracy.trial import Trial, spoiled_reports, synthesised_trials
from passframe.common.profile import CheckName
from passframe.common.profiles import builtin_profile
from passframe.common.report import Finding
from passframe.evaluation.rates import Rate
from passframe.services.analyzer.judge import Judge
from passframe.services.analyzer.registry import checks_in
from passframe.services.analyzer.sitter import Sitter
from training.coverings.photos import DATASETS, Seen, detected, published_truth
from training.datasets import Split
from training.faults.coverings import FAULTS
from training.photo_labels import judgements

CHECKS = checks_in("coverings")
_LABELLED = ("genki4k", "lfw_mtfl")
_LENS_CHECKS: tuple[CheckName, ...] = ("lens_flash", "heavy_frames", "frame_over_eyes")
_BY_GROUP = (
    ("fairface", "FairFace", ("face_covered",)),
    ("congress_pairs", "Congress", ("face_covered", "head_covering")),
    ("generated", "Generated heads", ("face_covered", "head_covering")),
)


def trials() -> Iterable[Trial]:
    photos = [photo for dataset in DATASETS for photo in detected(dataset, "development", "test")]
    yield from real_trials(photos)
    yield from synthesised_trials(fault for fault in FAULTS if fault.check != "glasses")  # icao allows them
    yield from _against_wearers(photos)


def real_trials(photos: Sequence[Seen]) -> Iterator[Trial]:
    labelled = [photo for photo in photos if photo.sample.dataset in _LABELLED]
    truths = [published_truth(photo.sample)["glasses"] for photo in labelled]
    yield _real("glasses", "GENKI and LFW-MTFL; the sets' labels", labelled, truths)
    for check in ("dark_lenses", "head_covering"):
        yield _real(check, "GENKI and LFW-MTFL; model-labelled", labelled, [p.truth[check] for p in labelled])
    # These faults are rare, and were found by ranking, which flatters the check. lfw_pairs repeats photos.
    distinct = list({(p.sample.person, p.sample.path.name): p for p in photos}.values())
    for check in ("hair_over_eyes", "lens_flash"):
        yield _real(
            check, "seven sets; model-labelled after ranking", distinct, [p.truth[check] for p in distinct]
        )


def _real(check: CheckName, data: str, photos: Sequence[Seen], truths: Sequence[bool | None]) -> Trial:
    good, bad = (
        [_finding(check, photo) for photo, truth in zip(photos, truths, strict=True) if truth is faulty]
        for faulty in (False, True)
    )
    return Trial(check, data, "real", good, bad)


def _against_wearers(photos: Sequence[Seen]) -> Iterator[Trial]:
    """Telling faulty glasses from none is easy: here the good photos all show real, clear glasses."""
    wearers = [photo for photo in photos if photo.truth["glasses"] and photo.truth["dark_lenses"] is False]
    for fault in FAULTS:
        if fault.held_out and fault.check in _LENS_CHECKS:
            good = [_finding(fault.check, photo) for photo in wearers if photo.truth[fault.check] is False]
            bad = [report.finding(fault.check) for report in spoiled_reports(fault)]
            yield Trial(
                fault.check, f"real clear glasses against London; {fault.way}", "synthesised", good, bad
            )


def _finding(check: CheckName, photo: Seen) -> Finding:
    forbids_glasses = builtin_profile("us")
    return Judge(forbids_glasses).finding(CHECKS[check], Sitter.of(photo.detection))


def print_tables(split: Split) -> None:
    """For the two checks that were labelled in the sets with whole heads or with named groups."""
    missed = []
    for dataset, title, checks in _BY_GROUP:
        photos = list(detected(dataset, split))
        if split == "test":  # every frontal one was looked at, and no other
            photos = [photo for photo in photos if "face_covered" in judgements(photo.sample)]
        clear = {c: [(p.sample, _finding(c, p)) for p in photos if p.truth[c] is False] for c in checks}
        print_held(f"{title}, uncovered: held", clear)
        for check in checks:
            rate = Rate.of(not held(_finding(check, photo)) for photo in photos if photo.truth[check])
            missed.append(f"| {title} | `{check}` | {rate} |")
    print("\n| Covered, model-labelled | Check | Missed |\n|---|---|---|", *missed, sep="\n")


if __name__ == "__main__":
    print_tables(chosen_split(__doc__))
