"""Prints comparisons and search results."""

from dataclasses import asdict
from typing import Any

import click

from passframe.cli.output import badge, note, printable, say
from passframe.services.matcher.results import Comparison, Identification


def search_json(found: Identification) -> dict[str, Any]:
    fields = asdict(found)
    del fields["final"]
    return fields | {"candidates": [{"id": each["id"]} | each for each in fields["candidates"]]}


def measures(comparison: Comparison) -> str:
    text = f"distance {comparison.distance:.4g}"
    if comparison.false_match_rate < 1:
        bound = "at most " if comparison.extrapolated else ""
        text += f", false match rate {bound}{comparison.false_match_rate:.2g}"
    return click.style(text, dim=True)


def print_candidates(found: Identification) -> None:
    ids = [printable(candidate.id) for candidate in found.candidates]
    for person, candidate in zip(ids, found.candidates, strict=True):
        say(f"  {badge(candidate.decision, 8)} {person:<{max(map(len, ids))}}  {measures(candidate)}")
    if not ids:
        say("  Nobody else is enrolled.")


def print_warnings(warnings: tuple[str, ...]) -> None:
    for warning in warnings:
        say(f"  {click.style('Note:', 'yellow')} {printable(warning)}")


def print_notice(notice: str) -> None:
    """Once for a command, where JSON has it in every line."""
    if notice:
        note(notice)
