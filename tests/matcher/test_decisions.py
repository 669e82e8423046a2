"""How searches are decided, on made-up people whose truth is known."""

from dataclasses import replace
from statistics import NormalDist
from types import SimpleNamespace

import numpy as np
import pytest

from passframe import Gallery
from passframe.common.errors import BadInputError, NotFoundError
from passframe.services.matcher import neighbourhood
from passframe.services.matcher.calibration import Calibration
from passframe.services.matcher.comparing import DecisionRule
from passframe.services.matcher.distance import Neighbour
from passframe.services.matcher.requests import Search
from passframe.services.matcher.results import Decision
from passframe.services.matcher.stores.store import Change
from passframe.services.matcher.thresholds import self_calibrated, shipped_thresholds
from tests.matcher.crowds import fill, matcher_of, record, retaken, samples, strangers

PEOPLE = strangers(0, 1000)


@pytest.fixture(scope="module")
def matcher(tmp_path_factory):
    return matcher_of(tmp_path_factory.mktemp("thousand") / "gallery", PEOPLE)


def share(searcher, probes, *decisions, **rates):
    return np.mean([found.decision in decisions for found in searcher.together(probes, Search(1, **rates))])


def held(matcher, templates, **rates):
    return share(matcher.searcher(), samples(matcher, templates), Decision.MATCH, Decision.REVIEW, **rates)


def test_the_fit_recovers_a_normal_curve_from_its_near_end():
    truth, people = NormalDist(0.6, 0.05), 5000
    found = [Neighbour(truth.inv_cdf(rank / (people + 1)), "", b"", None) for rank in range(1, 81)]

    fit = neighbourhood.fit_impostors(found, people)

    assert (fit.mean, fit.deviation) == pytest.approx((truth.mean, truth.stdev))
    assert fit.score(truth.inv_cdf(0.01 / people)) == pytest.approx(-2)


@pytest.mark.parametrize("encoder", ["resnet", "eigenface"])
@pytest.mark.parametrize("people", [20, 500, 10**6])
def test_a_higher_score_never_means_fewer_alarms(encoder, people):
    alarms = [shipped_thresholds()[encoder].alarms(score, people) for score in np.arange(-9, 4, 0.05)]

    assert (np.diff(alarms) > 0).all()


@pytest.mark.parametrize(("second", "like"), [(0.4, "resnet"), (0.1, "eigenface")])
def test_self_calibration_follows_the_bulk_of_the_members_whatever_their_duplicates(second, like):
    members = [(0.0, second)] * 60 + [(-6.0, -0.1)] * 100

    assert self_calibrated(members) == shipped_thresholds()[like]
    assert self_calibrated(members[1:]) != shipped_thresholds()[like]


@pytest.mark.parametrize("size", [1, 19, 20, 100])
def test_few_strangers_are_held_and_renewals_are_found_from_the_first_enrolment(tmp_path, size):
    matcher = matcher_of(tmp_path, PEOPLE[:size])

    assert held(matcher, strangers(1, 300)) <= 0.05
    assert held(matcher, retaken(PEOPLE[:size])) == 1


def test_the_review_rate_sets_the_share_of_strangers_held(matcher):
    few, many = (held(matcher, strangers(1, 300), review_rate=rate) for rate in (0.03, 0.2))

    assert 0.005 < few < 0.05
    assert 0.1 < many < 0.25
    assert share(matcher.searcher(), samples(matcher, strangers(1, 300)), Decision.MATCH) == 0


def test_a_studio_whose_strangers_lie_as_near_as_renewals_raises_no_more_alarms(new_location):
    studio = strangers(2, 200, apart=0.35) + np.float32(0.1)
    matcher = matcher_of(new_location(), np.concatenate([PEOPLE[:100], studio[:150]]))

    assert matcher.identify(samples(matcher, studio[150:])[0], Search()).candidates[0].distance < 0.31
    assert held(matcher, studio[150:]) <= 0.08
    assert held(matcher, retaken(PEOPLE[:10], apart=0.31)) == 1


def test_duplicates_in_the_gallery_mislead_nothing(tmp_path):
    matcher = matcher_of(tmp_path, np.concatenate([PEOPLE[:400], retaken(PEOPLE[:100], seed=5)]))

    assert held(matcher, strangers(1, 300)) <= 0.05
    assert held(matcher, retaken(PEOPLE[50:150])) >= 0.98


@pytest.mark.parametrize(("copies", "apart"), [(5, 0.2), (300, 0.0), (300, 0.05), (1600, 0.0)])
def test_a_face_that_is_enrolled_many_times_is_still_found(tmp_path, copies, apart):
    matcher = matcher_of(tmp_path, PEOPLE[1:300])
    fill(matcher, retaken(PEOPLE[[0] * copies], 7, apart), "copy")

    found = matcher.identify(samples(matcher, retaken(PEOPLE[:1], apart=0.27))[0], Search())

    assert found.decision is not Decision.NO_MATCH
    assert found.candidates[0].id.startswith("copy")


def test_workers_find_the_same_duplicates_as_one_process(tmp_path):
    matcher_of(tmp_path, np.concatenate([PEOPLE[:140], retaken(PEOPLE[:10], seed=5)]))

    in_workers = Gallery(tmp_path).duplicates(jobs=2)

    assert ("p143", "p3") in {pair.ids for pair in in_workers}
    assert in_workers == Gallery(tmp_path).duplicates()


def test_a_face_is_found_in_a_gallery_of_nothing_but_its_own_photos(tmp_path):
    matcher = matcher_of(tmp_path, retaken(PEOPLE[[0] * 25], 7, apart=0.2))

    assert held(matcher, PEOPLE[:1]) == 1


@pytest.mark.parametrize(("distance", "decision"), [(0.18, Decision.REVIEW), (0.26, Decision.NO_MATCH)])
def test_only_a_very_short_distance_counts_against_the_neighbourhood(matcher, distance, decision):
    crowded = neighbourhood.ImpostorFit(mean=0.25, deviation=0.05, people=100)
    rule = DecisionRule(matcher.searcher().encoder, Search(), 1, 100, crowded, shipped_thresholds()["resnet"])

    assert rule.decide(distance) is decision


def test_duplicates_lists_more_than_a_thousand_matches_of_a_photo(tmp_path):
    matcher = matcher_of(tmp_path, PEOPLE[1:50])
    fill(matcher, PEOPLE[[0] * 1100], "copy")

    [pairs] = matcher.searcher().duplicates(matcher.store.records(["copy0"]), Search())

    assert len(pairs) == 1099


@pytest.mark.parametrize("scale", [1, 40])
def test_an_uncalibrated_encoder_is_decided_by_the_gallery_on_any_scale(tmp_path, scale):
    matcher = matcher_of(tmp_path, scale * np.concatenate([PEOPLE[:400], retaken(PEOPLE[:100], seed=5)]))
    known = matcher.searcher()
    own = SimpleNamespace(name="own", fingerprint=known.encoder.fingerprint, calibration=Calibration())
    searcher = replace(known, encoder=own)
    renewals, others = (samples(matcher, scale * each) for each in (retaken(PEOPLE[:200]), strangers(1, 200)))

    assert share(searcher, renewals, Decision.NO_MATCH) <= 0.02
    assert share(searcher, others, Decision.NO_MATCH) >= 0.95
    assert searcher.verify(renewals[0], samples(matcher, scale * PEOPLE[:1])[0], Search())
    assert not searcher.verify(renewals[0], others[0], Search())


def test_a_decision_does_not_depend_on_how_many_are_listed_nor_on_the_stages(matcher):
    for probe in samples(matcher, np.concatenate([strangers(3, 20), retaken(PEOPLE[:20], apart=0.42)])):
        one, many = (matcher.identify(probe, Search(top)) for top in (1, 200))

        assert one.candidates[0] == many.candidates[0]
        assert list(matcher.identify_in_stages(probe, Search(200)))[-1] == many


def test_a_list_is_searched_exactly_and_with_fewer_chances_for_a_stranger(matcher):
    [probe] = samples(matcher, retaken(PEOPLE[:1], apart=0.45))
    listed = tuple(f"p{number}" for number in range(0, 1000, 250))

    whole, some = matcher.identify(probe, Search(1000)), matcher.identify(probe, Search(among=listed))

    assert [(c.id, c.distance) for c in some.candidates] == [
        (c.id, c.distance) for c in whole.candidates if c.id in listed
    ]
    assert some.candidates[0].id == "p0"
    assert (whole.decision, some.decision) == (Decision.REVIEW, Decision.MATCH)


def test_a_list_never_clears_a_face_of_someone_who_is_not_there(matcher):
    [probe] = samples(matcher, PEOPLE[:1])

    with pytest.raises(NotFoundError, match="typo"):
        matcher.identify(probe, Search(among=("p1", "typo")))
    with pytest.raises(BadInputError, match="0 ids"):
        Search(among=())
    assert matcher.identify_id("p0", Search(among=("p0",))).candidates == ()


@pytest.mark.parametrize("replaced", [True, False], ids=["replaced", "deleted"])
@pytest.mark.parametrize("partition", [0, 1])
def test_the_final_result_is_true_at_one_moment(new_location, replaced, partition):
    matcher = matcher_of(new_location(), PEOPLE[1:5])
    old, new = record("moved", PEOPLE[0], partition), record("moved", retaken(PEOPLE[:1])[0], 1 - partition)
    matcher.store.update(lambda: Change(add=[old]))
    stages = matcher.identify_in_stages(samples(matcher, PEOPLE[:1])[0], Search())

    next(stages)
    matcher.store.update(lambda: Change(remove=["moved"], add=[new] * replaced))
    final = next(stages)

    assert final.decision is (Decision.MATCH if replaced else Decision.NO_MATCH)
    assert ("moved" in [candidate.id for candidate in final.candidates]) is replaced
