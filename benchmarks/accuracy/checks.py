"""Every check's equal error rate and its DET curve."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.accuracy import coverings, photography, subject
from benchmarks.accuracy.trial import Trial
from passframe.common.report import Outcome
from passframe.evaluation.det import det_curve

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


def main() -> None:
    trials = {name: list(area.trials()) for name, area in AREAS.items()}
    print_error_rates(trial for own in trials.values() for trial in own)
    draw_curves(trials)


if __name__ == "__main__":
    main()
