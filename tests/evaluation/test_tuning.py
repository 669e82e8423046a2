"""Counting errors and tuning limits, on made-up readings that the real judge has judged."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from passframe.common.profiles import builtin_profile, parse_profile
from passframe.common.report import Outcome
from passframe.evaluation.errors import Errors, errors_by_group, errors_of
from passframe.evaluation.rates import Rate
from passframe.evaluation.results import limits_toml
from passframe.evaluation.summary import summarise
from passframe.evaluation.trial import Trial
from passframe.evaluation.tuning import tuned
from passframe.services.analyzer.judge import Judge
from passframe.services.analyzer.registry import CHECKS

# A range with a review band: it passes from 0.455 to 0.545, and fails outside 0.445 to 0.555.
CHECK, MEASURE = "head_horizontal_position", "centre"
ICAO = builtin_profile("icao")


def trial(value, *faults, group="all", profile=ICAO):
    finding = Judge(profile).conclude(CHECKS[CHECK], {MEASURE: value})
    verdict = Outcome.REVIEW if finding.outcome is Outcome.NOT_ASSESSED else finding.outcome
    return Trial(frozenset(faults), (group,), verdict, {CHECK: finding})


def test_holds_fails_and_misses_are_counted_apart():
    good = [trial(0.5), trial(0.55), trial(0.6), trial(float("nan"))]
    bad = [trial(0.5, CHECK), trial(0.55, CHECK)]
    other_fault = [trial(0.5, "gaze"), trial(0.9, "gaze")]

    assert errors_of(good + bad + other_fault, CHECK) == Errors(Rate(3, 4), Rate(1, 4), Rate(1, 2))
    assert errors_of(good + bad + other_fault).misses == Rate(2, 4)


def test_each_group_has_its_own_errors():
    groups = errors_by_group([trial(0.5, group="b"), trial(0.6, group="a"), trial(0.5, group="a")], CHECK)

    assert {group: errors.false_holds for group, errors in groups.items()} == {
        "a": Rate(1, 2),
        "b": Rate(0, 1),
    }


@pytest.mark.parametrize(("rate", "bound"), [(0, 0.705), (0.09, 0.705), (0.1, 0.605), (0.2, None)])
def test_a_bound_moves_out_only_as_far_as_the_rate_needs(rate, bound):
    tuning = tuned([*(trial(0.5) for _ in range(8)), trial(0.6), trial(0.7)], CHECK, rate)

    assert tuning.meets_rate
    if bound is None:
        assert tuning.limits == {}
    else:
        assert (tuning.limits[MEASURE].min, tuning.limits[MEASURE].max) == (
            0.45,
            pytest.approx(bound, abs=2e-4),
        )


def test_a_bound_moves_in_halfway_where_that_catches_a_miss():
    tuning = tuned([trial(0.5), trial(0.51), trial(0.53, CHECK), trial(0.505, CHECK)], CHECK, 0)

    assert tuning.limits[MEASURE].max == pytest.approx(0.525, abs=2e-4)
    assert (tuning.false_holds, tuning.misses) == (Rate(0, 2), Rate(1, 2))


def test_holds_that_no_limit_changes_are_said_to_miss_the_rate():
    trials = [trial(0.5), trial(float("nan"))]

    assert not tuned(trials, CHECK, 0.4).meets_rate
    assert tuned(trials, CHECK, 0.5).meets_rate


places = st.floats(0.2, 0.8)


@given(st.lists(places, min_size=1, max_size=20), st.lists(places, max_size=6), st.floats(0, 0.5))
def test_the_printed_limits_meet_the_rate_when_the_photos_are_judged_again(good, bad, rate):
    def judged(profile):
        return [trial(x, profile=profile) for x in good] + [trial(x, CHECK, profile=profile) for x in bad]

    summary = summarise(judged(ICAO), rate)
    again = errors_of(judged(parse_profile(f'extends = "icao"\n{limits_toml(summary, ICAO)}')), CHECK)

    tuning = summary.checks[0].tuning
    assert again.false_holds.share <= rate + 1e-9
    assert (again.false_holds, again.misses) == (tuning.false_holds, tuning.misses)
