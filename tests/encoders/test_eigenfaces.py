from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from benchmarks.accuracy.searches import Searches
from passframe.common.errors import BadInputError
from passframe.services.matcher.calibration import Calibration
from passframe.services.matcher.comparing import DecisionRule
from passframe.services.matcher.encoders import SHIPPED_BASES, load_encoder, pixels, restore_encoder
from passframe.services.matcher.encoders.alignment import Aligner
from passframe.services.matcher.encoders.basis import Kind
from passframe.services.matcher.encoders.fitting import blind_to, pixel_basis, train_basis
from passframe.services.matcher.encoders.texture import Texture
from passframe.services.matcher.portrait import SIZE, Portrait
from passframe.services.matcher.requests import Search
from passframe.services.matcher.results import Decision
from tests.encoders.faces import apart, blobs, portrait_of, rephotographed
from tests.support import hopper, shared
from training.portraits import people_of, shots

VECTORS = np.random.default_rng(0).normal(3, 40, (30, pixels.LENGTH)).astype(np.float32)
SMALL = pixel_basis("small", VECTORS, 4)


def decision(one, other, gallery_size=1):
    encoder = load_encoder("eigenface")
    return DecisionRule(encoder, Search(), 1, gallery_size).decide(apart(encoder, one, other))


def test_a_rephotographed_face_matches_among_a_million(detector, grace):
    assert decision(grace, portrait_of(detector, rephotographed(hopper())), 10**6) is Decision.MATCH


def test_mirroring_a_photo_does_not_hide_it(detector, grace):
    assert decision(grace, portrait_of(detector, hopper()[:, ::-1]), 10**6) is Decision.MATCH


def test_the_eyes_alone_are_enough(grace):
    assert decision(grace, Portrait(grace.jpeg, None), 1000) is Decision.MATCH


def test_two_people_do_not_match(grace, eileen):
    assert decision(grace, eileen) is Decision.NO_MATCH


def test_unseen_people_are_found_across_expressions():
    shared("data/london")
    assert (
        Searches.run(
            load_encoder("eigenface"), people_of(shots("london", "development", view="front"))
        ).found_within(1)
        == 1
    )


@pytest.mark.parametrize("name", SHIPPED_BASES)
def test_a_blank_picture_gives_a_finite_template(name):
    blank = Portrait.from_token(np.zeros((*SIZE[::-1], 3), np.uint8), None)

    assert np.isfinite(load_encoder(name).encode(blank)).all()


@pytest.mark.parametrize("name", SHIPPED_BASES)
def test_an_exported_basis_encodes_as_before_and_is_under_10_mb(name, grace):
    encoder = load_encoder(name)

    restored = restore_encoder(encoder.export())

    assert (restored.name, restored.fingerprint) == (name, encoder.fingerprint)
    assert restored.calibration == encoder.calibration
    assert np.array_equal(restored.encode(grace), encoder.encode(grace))
    assert (encoder.encode(grace).dtype, encoder.encode(grace).shape) == (np.float32, (encoder.dimension,))
    assert len(encoder.export()) < 10_000_000


def test_the_face_vectors_are_those_that_stored_galleries_were_made_with():
    """Pinned on first release. If this fails, add a new `Kind` instead of changing the numbers."""
    mesh = np.random.default_rng(0).uniform((55, 100), (185, 250), (468, 2))
    portrait = blobs(0, mesh * 1.02)

    assert Texture(mesh)(portrait)[::601] == pytest.approx(
        [2.13, 1.26, 3.92, 2.89, 2.95, 1.72, 4.08, 1.92], abs=0.03
    )
    assert pixels.masked_pixels(portrait)[::401] == pytest.approx(
        [-21.5, 80.5, 75.5, -81.5, 71.5, 24.5, -26.5, -109.5], abs=6
    )


@given(st.integers(-20, 20), st.integers(-20, 20))
def test_the_crop_follows_the_mesh(grace, dx, dy):
    dx, dy = 8 * (dx // 8), 8 * (dy // 8)  # whole JPEG blocks, so that the pixels stay the same
    moved = Portrait.from_token(
        np.roll(grace.colour.pixels, (dy, dx), (0, 1)), grace.mesh + np.array([dx, dy])
    )
    align = Aligner(grace.mesh)

    assert np.abs(align(moved).astype(int) - align(grace)).mean() < 1


def test_the_fingerprint_follows_the_axes_but_not_the_name_or_calibration():
    assert (
        replace(SMALL, name="other", calibration=Calibration((1, 2), (-2, -1))).fingerprint
        == SMALL.fingerprint
    )
    assert replace(SMALL, axes=-SMALL.axes).fingerprint != SMALL.fingerprint


def test_the_small_matrix_trick_gives_the_principal_components_and_their_loss():
    oracle = PCA(4, svd_solver="full").fit(VECTORS)
    residue = VECTORS - oracle.inverse_transform(oracle.transform(VECTORS))

    assert np.abs(SMALL.project(VECTORS)) == pytest.approx(np.abs(oracle.transform(VECTORS)), abs=0.5)
    assert SMALL.reconstruction_loss(VECTORS) == pytest.approx(
        np.square(residue).sum(axis=1).mean(), rel=1e-3
    )


def test_more_photos_than_pixels_give_the_same_components():
    vectors = np.random.default_rng(0).normal(size=(200, 12)).astype(np.float32) * np.arange(1, 13)

    axes = pixel_basis("tall", vectors, 3).axes

    assert np.abs(axes) == pytest.approx(np.abs(PCA(3).fit(vectors).components_), abs=1e-3)


def test_a_basis_has_no_more_components_than_its_photos_span():
    assert pixel_basis("few", VECTORS[:5], 128).dimension == 4
    with pytest.raises(BadInputError, match="all alike"):
        pixel_basis("none", VECTORS[[0, 0]], 128)


def test_a_trained_texture_basis_tells_unseen_people_apart(grace):
    people = [[blobs(person, grace.mesh, photo) for photo in range(2)] for person in range(50)]

    basis = train_basis("made-up", Kind.TEXTURE, people[:40])

    assert Searches.run(basis, people[40:]).found_within(1) >= 0.9


def test_a_basis_made_blind_to_a_crowd_sees_nothing_that_it_shares():
    crowd = [blobs(0, noise_seed=photo) for photo in range(5)]

    blind = blind_to(SMALL, [crowd])

    before, after = (
        np.mean([basis.encode(portrait) for portrait in crowd], axis=0) for basis in (SMALL, blind)
    )
    assert blind.dimension == 3
    assert np.linalg.norm(after) < 0.01 * np.linalg.norm(before)


@given(st.integers(0, len(SMALL.export()) - 1))
def test_a_truncated_basis_is_refused(length):
    with pytest.raises(BadInputError, match="damaged"):
        restore_encoder(SMALL.export()[:length])


@pytest.mark.parametrize("change", [{"kind": "pixels-2"}, {"kind": Kind.TEXTURE}, {"offset": np.zeros(3)}])
def test_a_basis_of_an_unknown_kind_or_the_wrong_shape_is_refused(change):
    with pytest.raises(BadInputError, match="later release"):
        restore_encoder(replace(SMALL, **change).export())


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(BadInputError, match="resnet, eigenface, eigenface-classic"):
        load_encoder("eigenfaces")
