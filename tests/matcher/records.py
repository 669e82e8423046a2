"""Made-up records, and the plain search that every store must agree with."""

import hashlib

import numpy as np

from passframe.services.matcher.distance import Neighbour, distances, nearest_people
from passframe.services.matcher.stores.store import Change, KeptEncoder, Record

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
        random.bytes(600),
    )


def other_templates(portraits):
    """OTHER_ENCODER's encoding."""
    return np.array([list(portrait[:7]) for portrait in portraits], np.float32)


def add(store, *records):
    store.update(lambda: Change(add=list(records)))


def remove(store, *people):
    store.update(lambda: Change(remove=list(people)))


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


def files_holding(folder, *needles):
    return [path.name for path in folder.iterdir() if any(needle in path.read_bytes() for needle in needles)]
