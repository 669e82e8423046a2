"""Made-up records, and the plain search that every store must agree with."""

import hashlib
import struct
import tarfile
from pathlib import Path

import numpy as np

from passframe.services.matcher.distance import Neighbour, distances, nearest_people
from passframe.services.matcher.stores.store import Case, Change, KeptEncoder, Record

DIMENSION = 24
ENCODER = KeptEncoder.of("made-up", "first", DIMENSION, b"its parameters")
OTHER_ENCODER = KeptEncoder.of("other", "second", 7, b"other parameters")


def record(person, photo=0, template=None, partition=None):
    """All of it follows from the id and the photo's number, so a test knows what should be stored."""
    digest = hashlib.sha256(f"{person}/{photo}".encode()).digest()
    random = np.random.default_rng(list(digest))
    made = random.standard_normal(DIMENSION, np.float32), digest[0] % 2
    template = made[0] if template is None else np.asarray(template, np.float32)
    return Record(
        person,
        digest,
        1_800_000_000 + photo,
        made[1] if partition is None else partition,
        template,
        struct.pack("<4sHI", b"PFP1", 0, 590) + random.bytes(590),
    )


# What gallery-format-1-records.tar.gz holds. Two of its people were deleted, and two have a second photo.
FORMAT_1_RECORDS = [
    record(f"<p{number:02}>", photo)
    for number in range(30)
    if number not in (3, 11)
    for photo in range(1 + (number < 2))
]


def unpack(archive, folder):
    with tarfile.open(Path(__file__).with_name(f"{archive}.tar.gz")) as opened:
        opened.extractall(folder, filter="data")
    return folder


def other_templates(portraits):
    """OTHER_ENCODER's encoding."""
    return np.array([list(portrait[-7:]) for portrait in portraits], np.float32)


def add(store, *records):
    store.update(lambda: Change(add=list(records)))


def remove(store, *people):
    store.update(lambda: Change(remove=list(people)))


def case(store, *people, is_open=True, rank=0.5, content=b"what the officer sees", portrait=b""):
    return Case(store.pseudonyms.case(*people), people, is_open, rank, content, portrait)


def commit(store, **parts):
    store.update(lambda: Change(**parts))


def whole_journal(store, size=500):
    entries, token = store.journal("", size)
    while token:
        more, token = store.journal(token, size)
        entries += more
    return entries


def everything(store):
    """All that a gallery holds, in a form that can be compared."""
    people = sorted(store.page("", 10_000)[0])
    return {
        "people": store.count_people(),
        "photos": comparable(store.records(people, portraits=True)),
        "cases": store.cases(store.case_ids(), portraits=True),
        "journal": whole_journal(store),
        "tombstones": store.tombstones(),
        "encoder": store.kept_encoder(),
    }


def comparable(records):
    return [each._replace(template=each.template.tolist()) for each in records]


def brute_force(records, probe, top, left_out=None):
    others = [each for each in records if each.id != left_out]
    found = (
        Neighbour(float(distances(each.template[None], probe)[0]), each.id, each.digest, each.template)
        for each in others
    )
    return nearest_people(found, top)


def nearest_to(store, template, top):
    """The distance and id of each."""
    [found] = store.nearest(store.encoder(), np.float32([template]), top)
    return [(each.distance, each.id) for each in found]


def bytes_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def files_holding(folder, *needles):
    return [path.name for path in folder.iterdir() if any(needle in path.read_bytes() for needle in needles)]
