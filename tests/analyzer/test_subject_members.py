from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from passframe.common.boosting import Pool
from passframe.services.analyzer.checks.subject.eyes_open import lid_gap
from passframe.services.analyzer.checks.subject.features import furrows
from passframe.services.analyzer.checks.subject.iris_finder import find_iris
from passframe.services.analyzer.checks.subject.mouth_closed import dark_blob, lip_gap
from passframe.services.analyzer.checks.subject.patches import Eye
from passframe.services.analyzer.checks.subject.readers import Eigen, Folded, Probe, Sided
from passframe.services.analyzer.sitter import Sitter
from tests.support import astronaut, hopper
from training.faults import mouths
from training.subject.learning import fit, fit_probe
from training.subject.tables import ENSEMBLES


@pytest.fixture(scope="module")
def sitter(detector):
    return Sitter.of(detector.detect(hopper()))


@given(st.integers(14, 34), st.integers(12, 20), st.integers(6, 9))
def test_the_iris_finder_finds_a_dark_disc_and_its_radius(x, y, radius):
    patch = cv2.circle(np.full((32, 48), 200, np.uint8), (x, y), radius, 40, -1, cv2.LINE_AA)

    iris = find_iris(patch)

    assert (iris.x, iris.y) == pytest.approx((x, y), abs=2)
    assert iris.radius == pytest.approx(radius, abs=1)
    assert iris.strength > 0.1


def test_the_iris_finder_sees_nothing_in_a_line_of_lashes():
    patch = cv2.line(np.full((32, 48), 200, np.uint8), (0, 16), (47, 16), 40, 3)

    assert find_iris(patch).strength == 0


def test_the_rules_tell_an_open_mouth_from_a_closed_one(detector, sitter):
    photo = hopper().copy()
    mouth = mouths.Mouth(photo, sitter.face)
    mouths.jaw_dropped(mouth, 0.3, np.random.default_rng(0))
    mouth.commit()
    gaping = Sitter.of(detector.detect(photo))

    assert dark_blob(gaping) > dark_blob(sitter) + 5
    assert lip_gap(Sitter.of(detector.detect(astronaut()))) > 0.05 > lip_gap(sitter)


def test_an_open_eyes_lid_gap_is_about_a_third_of_its_width(sitter):
    assert [lid_gap(eye) for eye in Eye.pair(sitter)] == pytest.approx([0.33, 0.33], abs=0.1)


@pytest.mark.parametrize("ensemble", ENSEMBLES, ids=lambda ensemble: ensemble.name)
def test_every_member_ships_trained_and_at_least_two_vote(sitter, ensemble):
    seen = Eye(sitter, 0) if ensemble.name == "eye" else sitter

    assert np.isfinite([ensemble.reading(member, seen) for member in ensemble.members]).all()
    assert 2 <= len(ensemble.fusions.with_landmarks.votes) <= len(ensemble.members)


def test_principal_components_explain_only_patches_like_the_good_ones():
    rng = np.random.default_rng(0)
    stripes = np.repeat(rng.integers(0, 255, (50, 8, 1), np.uint8), 8, axis=2)
    member = Eigen(None)

    unexplained = member.model(fit(member, stripes[10:], np.zeros(40), np.ones(40), ""), "")

    assert unexplained(stripes[:10]).max() < 0.01
    assert unexplained(stripes[:10].transpose(0, 2, 1)).min() > 0.7


def test_a_probe_learns_a_linear_truth():
    features = np.random.default_rng(0).normal(3, 2, (500, 6))
    truth, probe = features @ np.arange(6) - 7, Probe(None, penalty=1e-4)

    learned = {"weights": fit_probe(probe, features, truth, np.ones(500), np.empty((0, 6)))}

    assert probe.model(learned, "")(features) == pytest.approx(truth, abs=0.2)


def test_a_probe_reads_no_difference_between_groups_even_where_training_suggests_one():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(600, 120))
    difference = rng.normal(size=120)
    faulty = features[:, 0] + features @ difference / 10 > 0
    probe = Probe(None, penalty=0.01)

    model = probe.model({"weights": fit_probe(probe, features, faulty, np.ones(600), difference[None])}, "")

    assert model(features + 3 * difference) == pytest.approx(model(features), abs=0.01)
    assert np.mean((model(features) > 0) == faulty) > 0.65


def test_furrows_ignore_skin_tone_and_mirroring():
    def furrows_of(grey):
        return furrows.__wrapped__(SimpleNamespace(grey=grey))

    plain = np.full((288, 224), 200, np.uint8)
    lined = cv2.line(plain.copy(), (95, 70), (105, 100), 140, 2)

    assert (furrows_of(lined) - furrows_of(plain)).max() > 1
    assert furrows_of(lined[:, ::-1].copy()) == pytest.approx(furrows_of(lined), abs=0.01)
    assert furrows_of(lined // 2) == pytest.approx(furrows_of(lined), abs=0.15)


@pytest.mark.parametrize("kind", [Sided, Folded])
def test_a_side_classifier_reads_both_directions(kind):
    angles = np.tile([-15.0, 0, 15], 20)
    patches = np.random.default_rng(0).integers(150, 200, (60, 8, 13), np.uint8)
    patches[np.arange(60), :, (6 + angles // 5).astype(int)] = 20  # a nose that moves with the angle
    member = kind(None, Pool.HAAR)

    readings = member.model(fit(member, patches, angles, np.ones(60), ""), "")(patches)

    assert readings[angles < 0].max() < readings[angles == 0].min()
    assert readings[angles == 0].max() < readings[angles > 0].min()
