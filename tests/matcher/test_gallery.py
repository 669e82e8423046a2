"""`passframe.Gallery` and `passframe.verify`, on real photos."""

import hashlib
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import passframe
from passframe import Decision, Gallery, PassframeError
from passframe.services.matcher import sample
from tests.matcher.faces import BLANK, collins, grace
from tests.support import encoded, hopper, shared


@pytest.fixture
def gallery(tmp_path):
    gallery = Gallery(tmp_path / "gallery")
    gallery.enroll_many([(grace(), "hopper"), (collins(), "collins")])
    return gallery


def reason(call, *arguments, **options):
    with pytest.raises(PassframeError) as refusal:
        call(*arguments, **options)
    return refusal.value.reason


def digests(gallery, person):
    return [photo.sha256 for photo in gallery.get(person).photos]


def sha256(*photos):
    return [hashlib.sha256(photo).hexdigest() for photo in photos]


def test_a_path_bytes_and_an_array_all_find_the_person(gallery, tmp_path):
    (path := tmp_path / "probe.jpg").write_bytes(grace(70))

    for photo in (path, str(path), grace(70), hopper()):
        found = gallery.identify(photo)
        assert (found.decision, found.final) == (Decision.MATCH, True)
        assert [candidate.id for candidate in found.candidates] == ["hopper", "collins"]


def test_a_missing_gallery_never_answers_no_match(tmp_path):
    assert reason(Gallery(tmp_path / "typo").identify, grace()) == "GALLERY_NOT_FOUND"
    assert not (tmp_path / "typo").exists()


def test_a_duplicate_check_makes_no_gallery_and_every_other_creation_is_announced(tmp_path, caplog):
    gallery = Gallery(tmp_path / "typo")

    assert reason(gallery.enroll, grace(), "a", unless_duplicate=True) == "GALLERY_NOT_FOUND"
    assert reason(gallery.enroll_many, [(grace(), "a")], unless_duplicate=True) == "GALLERY_NOT_FOUND"
    assert not (tmp_path / "typo").exists()
    gallery.enroll(grace(), "a")
    assert f"Made a new gallery at {tmp_path}/typo" in caplog.text


def test_a_weak_encoder_is_named_with_its_remedy_in_every_result(gallery, tmp_path):
    weak = Gallery(tmp_path / "weak", encoder="eigenface")
    results = weak.enroll(grace(), "a"), weak.identify(grace()), weak.verify(grace(), "a"), weak.stats()

    assert all("gallery reencode" in result.notice for result in results)
    assert gallery.identify(grace()).notice == ""


def test_a_photo_with_a_warning_clears_nobody(tmp_path):
    gallery, pair = Gallery(tmp_path), encoded(np.hstack([hopper()[:, 100:420]] * 2))
    gallery.enroll(collins(), "collins")

    assert gallery.identify(grace()).decision is Decision.NO_MATCH
    assert gallery.identify(pair).decision is Decision.REVIEW
    assert gallery.verify(pair, "collins").decision is Decision.REVIEW


def test_a_turned_head_is_held_under_a_new_id(tmp_path):
    gallery, london = Gallery(tmp_path), shared("data/london")
    gallery.enroll(london / "neutral_front/142_03.jpg")

    assert (
        gallery.enroll(london / "neutral_right_3quarter/142_04.jpg", unless_duplicate=True).status == "held"
    )


def test_a_renewal_is_verified_against_its_id_at_the_distance_of_a_search(gallery):
    own, other = (gallery.verify(grace(70), person) for person in ("hopper", "collins"))

    assert (own.decision, other.decision) == (Decision.MATCH, Decision.NO_MATCH)
    assert [own.distance, other.distance] == [
        each.distance for each in gallery.identify(grace(70)).candidates
    ]
    assert own.photo_id == gallery.get("hopper").photos[0].photo_id
    assert reason(gallery.verify, grace(), "nobody") == "ID_NOT_FOUND"


def test_an_id_is_found_as_it_was_pasted_but_deleted_only_as_it_was_enrolled(gallery):
    gallery.enroll(grace(70), "\u00c5sa")

    for typed in ("\u00c5sa ", "A\u030asa", "\u00a0A\u030asa\n"):
        assert gallery.get(typed).id == "\u00c5sa"
        assert next(gallery.history(typed)).action == "enroll"
        assert typed not in gallery
        assert gallery.delete(typed).missing == (typed,)


def test_an_empty_gallery_says_so(gallery):
    gallery.delete("hopper", "collins")

    assert gallery.identify(grace()).warnings == ("The gallery is empty.",)


def test_a_verification_is_true_only_for_a_match():
    assert passframe.verify(grace(), grace(70))
    assert not passframe.verify(grace(), collins())


def test_verify_and_identify_give_one_pair_one_distance_either_way_round(gallery):
    distance = gallery.identify(collins(70)).candidates[1].distance

    assert passframe.verify(grace(), collins(70)).distance == distance > 0
    assert passframe.verify(collins(70), grace()).distance == distance


def test_a_wrong_partition_changes_only_the_preliminary_result(gallery, monkeypatch):
    right = list(gallery.identify_in_stages(grace()))
    partition_of = sample.partition_of
    monkeypatch.setattr(sample, "partition_of", lambda portrait: 1 - partition_of(portrait))
    wrong = list(gallery.identify_in_stages(grace()))

    assert right[0].decision is Decision.MATCH
    assert wrong[0].decision is Decision.REVIEW  # half a gallery clears nobody
    assert wrong[1] == right[1]


def test_a_used_id_takes_another_photo_only_when_told_how(gallery):
    assert gallery.enroll(grace(), "hopper").status == "unchanged"
    assert reason(gallery.enroll, grace(70), "hopper") == "ID_EXISTS"
    assert digests(gallery, "hopper") == sha256(grace())

    assert [gallery.enroll(grace(70), "hopper", if_enrolled="add").status for _ in "12"] == [
        "added",
        "unchanged",
    ]
    assert digests(gallery, "hopper") == sha256(grace(), grace(70))

    assert gallery.enroll(grace(70), "hopper", if_enrolled="replace").status == "replaced"
    assert reason(gallery.enroll, BLANK, "hopper", if_enrolled="replace") == "NO_FACE"
    assert digests(gallery, "hopper") == sha256(grace(70))


def test_several_photos_of_a_bulk_enrolment_join_one_another_but_never_a_stranger(gallery):
    photos = [(BLANK, "collins"), (grace(50), "collins"), (grace(50), "new"), (grace(60), "new")]
    outcomes = gallery.enroll_many(photos) + gallery.enroll_many([*photos[2:], (grace(70), "new")])

    assert [getattr(each, "status", None) or each.reason for each in outcomes] == [
        *("NO_FACE", "ID_EXISTS", "enrolled", "added", "unchanged", "unchanged", "added")
    ]


def test_replacing_with_several_photos_keeps_all_of_them(gallery):
    gallery.enroll_many([(grace(50), "hopper"), (grace(), "hopper")], if_enrolled="replace")

    assert digests(gallery, "hopper") == sha256(grace(50), grace())


@pytest.mark.parametrize("person", ["", "é" * 129, "\udcff", 7])
def test_an_id_is_text_of_up_to_256_bytes(gallery, person):
    assert reason(gallery.enroll, grace(), person) == "BAD_ID"
    assert gallery.enroll(grace(), "é" * 128).status == "enrolled"


def test_two_faces_of_like_size_are_not_enrolled_and_a_search_warns_of_them(gallery):
    pair = encoded(np.hstack([hopper()[:, 100:420]] * 2))

    assert reason(gallery.enroll, pair, "which") == "MULTIPLE_FACES"
    assert "more than one face" in gallery.identify(pair).warnings[0]


def test_a_face_too_small_to_match_is_not_enrolled(gallery):
    assert reason(gallery.enroll, encoded(Image.fromarray(hopper()).reduce(7)), "tiny") == "FACE_TOO_SMALL"


def test_of_simultaneous_applications_with_one_face_only_one_is_enrolled(tmp_path):
    gallery, together = Gallery(tmp_path), threading.Barrier(4)
    gallery.create()

    def apply(quality):
        together.wait()
        return gallery.enroll(grace(quality), f"alias {quality}", unless_duplicate=True)

    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(apply, (70, 80, 90, 95)))

    [winner] = gallery.ids()
    assert sorted(outcome.status for outcome in outcomes) == ["enrolled", "held", "held", "held"]
    assert {each.search.candidates[0].id for each in outcomes if each.status == "held"} == {winner}


def test_duplicates_are_pairs_of_ids_listed_once_and_a_person_never_finds_themself(gallery):
    gallery.enroll_many(
        [(grace(70), "alias"), (grace(80), "alias"), (collins(70), "collins")], if_enrolled="add"
    )

    assert [pair.ids for pair in gallery.duplicates() if pair.decision is Decision.MATCH] == [
        ("alias", "hopper")
    ]
    assert [candidate.id for candidate in gallery.identify_id("alias").candidates] == ["hopper", "collins"]


def test_a_face_under_more_ids_than_a_search_lists_gives_every_pair(tmp_path):
    gallery = Gallery(tmp_path)
    gallery.enroll_many((grace(), f"alias {number}") for number in range(13))

    assert len(gallery.duplicates()) == 13 * 12 // 2


def test_a_gallery_keeps_its_encoder_until_it_is_reencoded(gallery, tmp_path):
    assert reason(Gallery(tmp_path / "gallery", encoder="eigenface-classic").stats) == "ENCODER_MISMATCH"

    Gallery(tmp_path / "gallery").reencode("eigenface-classic")

    found = gallery.identify(grace(70))
    assert found.encoder == "eigenface-classic"
    assert (
        found.candidates[0].distance
        == passframe.verify(grace(), grace(70), encoder="eigenface-classic").distance
    )


def test_one_search_of_a_small_gallery_loads_neither_numba_nor_grpc(gallery, tmp_path):
    (tmp_path / "probe.jpg").write_bytes(grace())
    script = "import passframe, sys; passframe.Gallery('gallery').identify('probe.jpg'); print(*sys.modules)"

    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()

    assert not {"numba", "grpc", "pymilvus"} & set(loaded)


def test_smiling_photos_find_their_neutral_ones(tmp_path):
    gallery, london = Gallery(tmp_path), shared("data/london")
    neutral, smiling = (sorted(london.glob(f"{kind}_front/*.jpg")) for kind in ("neutral", "smiling"))
    gallery.enroll_many((path, path.name[:3]) for path in neutral)

    found = gallery.identify_many(smiling, top=1)

    assert (
        np.mean([f.candidates[0].id == path.name[:3] for f, path in zip(found, smiling, strict=True)]) >= 0.95
    )
