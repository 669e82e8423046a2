"""The product's verdicts on clean studio portraits, and on the same with one fault each.

`test` reads london_test, which exists for a release's one final measurement: nothing may be changed because
of what it shows. `calibration` reads London's development people instead, and is for everyday use.
"""

from collections import Counter
from collections.abc import Sequence

from benchmarks.accuracy import coverings, own_output, photography, subject
from benchmarks.accuracy.groups import chosen_split, groups_of, held
from benchmarks.accuracy.trial import report_on, unseen_photos
from passframe.common.report import Outcome
from passframe.evaluation.rates import Rate, rates_by_group
from training.clean import CleanPhoto, clean_photo
from training.datasets import samples
from training.faults import head

# Glasses are no fault under the icao profile.
_FAULTS = [
    fault
    for area in (subject, coverings, photography)
    for fault in area.FAULTS
    if fault.held_out and fault.check != "glasses"
]
_NEAR_CM = (20, 30, 50)


def print_clean(photos: Sequence[CleanPhoto]) -> None:
    reports = [(photo.sample, report_on(photo.sample.read(), crop=True)) for photo in photos]
    passed = rates_by_group((groups_of(sample), report.verdict is Outcome.PASS) for sample, report in reports)
    print("| Clean, with `--crop` | Pass |\n|---|---|")
    for group, rate in passed.items():
        print(f"| {group} | {rate} |")
    print("\nFail:", Rate.of(report.verdict is Outcome.FAIL for _, report in reports))
    print("Held by:", dict(Counter(finding.check for _, report in reports for finding in report.problems)))


def print_faults(photos: Sequence[CleanPhoto]) -> None:
    print("\n| Check | Synthesised fault | Photos that pass | Missed by that check |\n" + "|---" * 4 + "|")
    passes, misses = [], []
    for fault in _FAULTS:
        spoiled = (fault.apply(photo.pixels, photo.detection, photo.sample.person) for photo in photos)
        reports = [report_on(photo, crop=True) for photo in spoiled]
        passed = [report.verdict is Outcome.PASS for report in reports]
        missed = [not held(report.finding(fault.check)) for report in reports]
        print(f"| `{fault.check}` | {fault.way} | {sum(passed)} | {sum(missed)} |")
        passes += passed
        misses += missed
    print(f"| All | | {Rate.of(passes)} | {Rate.of(misses)} |")


def print_proportions(photos: Sequence[CleanPhoto]) -> None:
    changed = {
        f"Width × {r}": [head.stretched(photo.pixels, r) for photo in photos] for r in subject.STRETCHES
    }
    for cm in _NEAR_CM:
        near = [
            head.retaken(photo.pixels, photo.detection.require_face(), distance_cm=cm) for photo in photos
        ]
        changed[f"Camera at {cm} cm"] = near
    print("\n| Synthesised | Held by `proportions` |\n|---|---|")
    for name, versions in changed.items():
        print(f"| {name} | {Rate.of(held(report_on(one).finding('proportions')) for one in versions)} |")


def main() -> None:
    final = chosen_split(__doc__) == "test"
    photos = [clean_photo(sample) for sample in samples("london_test")] if final else unseen_photos()
    print_clean(photos)
    print_faults(photos)
    print_proportions(photos)
    subject.print_turns(photos)
    own_output.print_table([photo.sample for photo in photos])


if __name__ == "__main__":
    main()
