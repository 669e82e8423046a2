"""Made-up people whose templates lie as `resnet`'s do, in galleries of any size."""

import hashlib
from functools import cache

import numpy as np

from passframe.services.matcher.core import Matcher
from passframe.services.matcher.portrait import SIZE, Portrait
from passframe.services.matcher.sample import Sample
from passframe.services.matcher.stores.store import Change, Record

DIMENSION = 128
_VARYING = 48  # of the values; the rest are nearly the same in every real face
STRANGERS_APART, RENEWALS_APART = 0.62, 0.24


@cache
def portrait():
    return Portrait.from_token(np.zeros((*SIZE[::-1], 3), np.uint8), None).to_bytes()


def scattered(random, count, apart):
    rows = np.zeros((count, DIMENSION), np.float32)
    rows[:, :_VARYING] = random.standard_normal((count, _VARYING)) * apart / np.sqrt(2 * _VARYING)
    return rows


def strangers(seed, count, apart=STRANGERS_APART):
    return scattered(np.random.default_rng(seed), count, apart)


def retaken(templates, seed=99, apart=RENEWALS_APART):
    """Another photo of each."""
    return templates + scattered(np.random.default_rng(seed), len(templates), apart * np.sqrt(2))


def record(person, template, partition=None):
    digest = hashlib.sha256(template.tobytes()).digest()
    return Record(
        person, digest, 1_800_000_000, digest[0] % 2 if partition is None else partition, template, portrait()
    )


def fill(matcher, templates, prefix="p"):
    records = [record(f"{prefix}{number}", template) for number, template in enumerate(templates)]
    matcher.store.update(lambda: Change(add=records))


def matcher_of(location, templates):
    matcher = Matcher.open(location, None, create=True)
    fill(matcher, templates)
    return matcher


def samples(matcher, templates, partition=0):
    fingerprint = matcher.searcher().encoder.fingerprint
    return [Sample(portrait(), partition, template, fingerprint, (), None) for template in templates]
