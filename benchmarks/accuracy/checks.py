"""Every check's equal error rate, its DET curve, and the verdicts of the product as a whole."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.accuracy import coverings, photography, subject
from benchmarks.accuracy.trial import Trial, clean_reports, report_on, spoiled_reports
from passframe.common.report import Outcome, Report
from passframe.evaluation.det import det_curve
from training.datasets import samples

AREAS = {"Subject": subject, "Coverings": coverings, "Light, background and image": photography}
CURVES = Path("out/det-curves.png")
_FLOOR = 0.1  # per cent: where a rate of zero is drawn on the log scale


def print_error_rates(trials: Iterable[Trial]) -> None:
    print("| Check | EER | Good | Bad | Bad passed | Good failed | Faults | Data |\n" + "|---" * 8 + "|")
    for trial in trials:
        passed = sum(finding.outcome is Outcome.PASS for finding in trial.bad)
        failed = sum(finding.outcome is Outcome.FAIL for finding in trial.good)
        counts = f"{len(trial.good)} | {len(trial.bad)} | {passed} | {failed}"
        print(f"| `{trial.check}` | {100 * trial.eer:.1f} % | {counts} | {trial.faults} | {trial.data} |")


def draw_curves(trials: dict[str, list[Trial]]) -> None:
    figure = Figure(figsize=(15, 5), layout="constrained")
    for axes, (area, own) in zip(figure.subplots(1, len(trials)), trials.items(), strict=True):
        for trial in own:
            rates = np.maximum(100 * np.array(det_curve(*trial.scores)), _FLOOR)
            axes.plot(*rates, "-" if trial.faults == "real" else "--", label=trial.check)
        axes.set(xscale="log", yscale="log", title=area)
        axes.set(xlabel="Bad photos accepted, %", ylabel="Good photos rejected, %")
        axes.grid(alpha=0.3)
        axes.legend(fontsize=7, loc="upper right")
    figure.suptitle("Solid: real faults. Dashed: synthesised faults.")
    CURVES.parent.mkdir(exist_ok=True)
    figure.savefig(CURVES, dpi=100)
    print(f"\nDET curves: {CURVES}")


def _verdicts(name: str, reports: Sequence[Report]) -> None:
    counts = Counter(report.verdict for report in reports)
    shares = (
        f"{counts[v]} ({counts[v] / len(reports):.0%})" for v in (Outcome.PASS, Outcome.REVIEW, Outcome.FAIL)
    )
    causes = Counter(finding.check for report in reports for finding in report.problems).most_common(4)
    print(f"| {name} | {len(reports)} | {' | '.join(shares)} | {', '.join(f'{c} {n}' for c, n in causes)} |")


def print_verdicts() -> None:
    print(
        "\n| Clean London fronts, `--crop` | Photos | Pass | Review | Fail | Most often |\n"
        + "|---" * 6
        + "|"
    )
    _verdicts("test people", clean_reports())
    groups = defaultdict(list)
    for sample in samples("london", expression="neutral", view="front"):
        report = report_on(sample.read(), crop=True)
        for group in ("everyone", sample.labels["gender"], sample.labels["ethnicity"]):
            groups[group].append(report)
    for group, reports in groups.items():
        _verdicts(f"all splits: {group}", reports)
    faults = [fault for area in AREAS.values() for fault in area.FAULTS if fault.held_out]
    # Glasses are no fault under the icao profile.
    spoiled = [(f.check, report) for f in faults if f.check != "glasses" for report in spoiled_reports(f)]
    passed = Counter(check for check, report in spoiled if report.verdict is Outcome.PASS)
    named = sum(report.finding(check).outcome in (Outcome.REVIEW, Outcome.FAIL) for check, report in spoiled)
    print(f"\nOf {len(spoiled)} photos with one synthesised fault, {passed.total()} pass ({dict(passed)}),")
    print(f"and in {named} the finding for that fault is a review or a fail.")


def main() -> None:
    trials = {name: list(area.trials()) for name, area in AREAS.items()}
    print_error_rates(trial for own in trials.values() for trial in own)
    draw_curves(trials)
    print_verdicts()


if __name__ == "__main__":
    main()
