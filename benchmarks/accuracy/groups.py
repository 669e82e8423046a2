"""Tables of how often checks hold good photos, by the groups that a set's makers labelled."""

import argparse
from collections.abc import Iterable, Mapping

from passframe.common.report import Finding, Outcome
from passframe.evaluation.rates import rates_by_group
from training.datasets import Sample, Split


def held(finding: Finding) -> bool:
    return finding.outcome is not Outcome.PASS


def groups_of(sample: Sample) -> list[str]:
    """Children count apart from every other group."""
    if sample.child:
        return ["children"]
    named = ("adults", sample.sex, sample.labels.get("ethnicity"))
    return [group for group in named if group]


def print_held(title: str, findings: Mapping[str, Iterable[tuple[Sample, Finding]]]) -> None:
    """A column for each check, and a row for each group."""
    rates = {
        check: rates_by_group((groups_of(sample), held(finding)) for sample, finding in own)
        for check, own in findings.items()
    }
    print(f"\n| {title} | {' | '.join(f'`{check}`' for check in rates)} |\n|---{'|---' * len(rates)}|")
    for group in sorted({group for own in rates.values() for group in own}, key=str.lower):
        print(f"| {group} | {' | '.join(str(own.get(group, '')) for own in rates.values())} |")


def chosen_split(description: str | None) -> Split:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("split", nargs="?", default="test", choices=("calibration", "test"))
    split: Split = parser.parse_args().split
    return split
