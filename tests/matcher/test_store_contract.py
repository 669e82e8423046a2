"""What every store promises."""

import numpy as np
import pytest

from passframe.common.errors import BadInputError, ConflictError, SetupError, UnavailableError
from passframe.services.matcher.stores import copy_store, open_store
from passframe.services.matcher.stores.store import Change, KeptEncoder
from tests.matcher.records import (
    DIMENSION,
    ENCODER,
    OTHER_ENCODER,
    add,
    brute_force,
    comparable,
    nearest_to,
    record,
    remove,
)

AWKWARD_IDS = [
    '" or key != "',
    "a\0b",
    "a",
    "A",
    "a ",
    "a-",
    "é",
    "e\u0301",
    "\\",
    "%",
    "007",
    "7",
    "😀" * 64,
]


@pytest.fixture
def location(new_location):
    return new_location()


@pytest.fixture
def store(location):
    store = open_store(location, ENCODER)
    store.warm()
    return store


def all_ids(store, size):
    ids, token = store.page("", size)
    while token:
        more, token = store.page(token, size)
        assert len(more) <= size
        ids += more
    return ids


def test_a_missing_gallery_is_made_only_when_an_encoder_is_given(location):
    assert open_store(location) is None
    assert open_store(location, ENCODER).count_people() == 0
    assert open_store(location, OTHER_ENCODER).kept_encoder() == ENCODER


def test_an_encoder_of_several_megabytes_is_kept_whole(location):
    large = KeptEncoder.of("large", "large", DIMENSION, np.random.default_rng(0).bytes(3_000_001))
    open_store(location, large)

    assert open_store(location).kept_encoder() == large


def test_records_come_back_as_they_were_written_oldest_first(store, location):
    photos = [record("ann", number) for number in (5, 1, 4, 2)]
    add(store, photos[0], record("bob"), *photos[1:3])
    add(store, photos[3])

    again = open_store(location)
    assert comparable(again.records(["ann", "nobody"], portraits=True)) == comparable(photos)
    assert [each.portrait for each in again.records(["bob"])] == [b""]
    assert (again.count_people(), again.count_photos()) == (2, 5)


def test_any_text_is_an_id_of_its_own(store):
    add(store, *map(record, AWKWARD_IDS))
    remove(store, *AWKWARD_IDS[:3])

    assert store.enrolled(AWKWARD_IDS) == set(AWKWARD_IDS[3:])
    assert sorted(all_ids(store, 1)) == sorted(AWKWARD_IDS[3:])


@pytest.mark.parametrize("size", [1, 7, 100])
def test_pages_list_everyone_once(store, size):
    people = [f"p{number}" for number in np.random.default_rng(0).permutation(20)]
    for photo in range(2):
        add(store, *(record(person, photo) for person in people))

    assert sorted(all_ids(store, size)) == sorted(people)


def test_a_foreign_page_token_is_refused(store):
    with pytest.raises(BadInputError, match="page token"):
        store.page('" or "', 5)


def test_search_equals_brute_force_by_partition_and_without_the_person_left_out(store):
    records = [record(f"p{number % 90}", number) for number in range(300)]
    add(store, *records)
    probes, owners = np.array([each.template for each in records[:6]]), [each.id for each in records[:6]]
    first = [each for each in records if each.partition == 0]

    assert store.nearest(ENCODER.id, probes, 5) == [brute_force(records, probe, 5) for probe in probes]
    assert store.nearest(ENCODER.id, probes, 5, [0]) == [brute_force(first, probe, 5) for probe in probes]
    assert store.nearest(ENCODER.id, probes, 200, left_out=owners) == [
        brute_force(records, probe, 200, owner) for probe, owner in zip(probes, owners, strict=True)
    ]


def test_ties_go_by_id_and_one_persons_many_photos_hide_nobody(store):
    probe = np.ones(DIMENSION, np.float32)
    crowd = [record("many", number, probe) for number in range(60)]
    twins = [record(f"twin{number:02}", 0, 2 * probe) for number in reversed(range(60))]
    add(store, *crowd, *twins)

    assert [found.id for found in store.nearest(ENCODER.id, probe[None], 3)[0]] == [
        "many",
        "twin00",
        "twin01",
    ]


def test_a_search_sees_each_write_at_once(store, location):
    other, probe = open_store(location), record("ann").template[None]
    assert store.nearest(ENCODER.id, probe, 3) == [[]]

    add(other, record("ann"), record("bob"))
    assert nearest_to(store, probe[0], 1) == [(0, "ann")]

    remove(other, "ann")
    assert [found.id for found in store.nearest(ENCODER.id, probe, 3)[0]] == ["bob"]
    assert (store.count_people(), store.records(["ann"])) == (1, [])


def test_a_neighbour_names_the_photo_that_matched(store):
    photos = [record("ann", number) for number in range(3)]
    add(store, *photos)

    [[found]] = store.nearest(ENCODER.id, photos[1].template[None] + 0.01, 1)

    assert (found.digest, found.template.tolist()) == (photos[1].digest, photos[1].template.tolist())


def test_a_sample_is_repeatable_and_no_larger_than_asked(store):
    assert store.sample(5) == []
    add(store, *(record(f"p{number}") for number in range(20)))

    assert len({each.id for each in store.sample(5)}) == 5
    assert comparable(store.sample(5)) == comparable(store.sample(5))
    assert len(store.sample(50)) == 20


def test_a_change_can_replace_a_person(store):
    add(store, record("ann", 0), record("ann", 1))
    store.update(lambda: Change(["ann"], [record("ann", 2)]))

    assert comparable(store.records(["ann"], True)) == comparable([record("ann", 2)])
    assert (store.count_people(), store.count_photos()) == (1, 1)


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e20])
def test_a_template_that_would_break_the_scan_is_refused_with_its_whole_change(store, value):
    with pytest.raises(BadInputError, match="not a number"):
        add(store, record("ann"), record("bob", template=[value] * DIMENSION))

    assert store.count_photos() == 0


def test_another_encoders_templates_are_neither_stored_nor_compared(store):
    with pytest.raises(UnavailableError, match="encoder"):
        store.update(lambda: Change(add=[record("ann")]), OTHER_ENCODER.id)
    with pytest.raises(UnavailableError, match="encoder"):
        store.nearest(OTHER_ENCODER.id, np.ones((1, 7), np.float32), 1)


def test_a_copy_to_a_folder_and_back_holds_the_same_records(store, new_location, tmp_path):
    records = [record(f"p{number // 2}", number) for number in range(1100)]
    add(store, *records, record("gone"))
    remove(store, "gone")
    back = new_location()

    assert sum(copy_store(store, tmp_path / "between")) == 550
    assert sum(copy_store(open_store(tmp_path / "between"), back)) == 550

    people = [f"p{number}" for number in range(550)]
    assert comparable(open_store(back).records([*people, "gone"], True)) == comparable(records)
    assert open_store(back).kept_encoder() == ENCODER


def test_a_copy_never_overwrites_a_gallery(store, location):
    add(store, record("ann"))
    with pytest.raises(ConflictError, match="already a gallery"):
        list(copy_store(store, location))

    assert store.enrolled(["ann"]) == {"ann"}


def test_an_unfinished_copy_cannot_be_opened_and_an_abandoned_one_is_removed(store, new_location):
    add(store, record("ann"))
    copying = copy_store(store, destination := new_location())
    next(copying)
    with pytest.raises(SetupError, match="not finished"):
        open_store(destination)

    copying.close()
    assert open_store(destination) is None
