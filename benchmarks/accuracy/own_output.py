"""How many passing photos still pass as passframe's own crop or record of them, on London's fronts."""

from collections import Counter
from collections.abc import Callable, Iterable

import passframe
from passframe.common.report import Outcome
from passframe.evaluation.rates import Rate
from training.datasets import Sample, samples

# Each output's profile, and how to make it.
OUTPUTS: dict[str, tuple[str, Callable[[bytes], bytes]]] = {
    "token crop": ("token", lambda photo: passframe.crop(photo, "token").content),
    "Schengen crop": ("schengen", lambda photo: passframe.crop(photo, "schengen").content),
    "DG2 record": ("icao", lambda photo: passframe.export(photo, "dg2").content),
}


def print_table(portraits: Iterable[Sample]) -> None:
    photos = [sample.read() for sample in portraits]
    print("\n| Output | Still pass | Held by |\n|---|---|---|")
    for name, (profile, make) in OUTPUTS.items():
        passing = (p for p in photos if passframe.check(p, profile, crop=True).verdict is Outcome.PASS)
        reports = [passframe.check(make(photo), profile) for photo in passing]
        causes = Counter(finding.check for report in reports for finding in report.problems)
        passed = Rate.of(report.verdict is Outcome.PASS for report in reports)
        print(f"| {name} | {passed} | {', '.join(f'`{check}` {count}' for check, count in causes.items())} |")


if __name__ == "__main__":
    print_table(samples("london", expression="neutral", view="front"))
