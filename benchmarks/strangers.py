"""Large galleries of made-up people, whose templates are spread as real ones are."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from passframe.services.matcher.encoders import Encoder
from passframe.services.matcher.stores.store import Change, Record, Store
from training.archive import archive

PAPERS_GALLERY = 11_886
_CHUNK = 20_000


@cache
def _spread(encoder: Encoder) -> tuple[np.ndarray, np.ndarray]:
    """The mean of over 10,000 real faces' templates, and a square root of their covariance."""
    real = np.array([face.template for face in archive(encoder)[0]])
    variances, axes = np.linalg.eigh(np.cov(real.T))
    return real.mean(axis=0), (axes * np.sqrt(variances.clip(0))).T.astype(np.float32)


def strangers(encoder: Encoder, count: int, seed: int) -> np.ndarray:
    """Templates drawn from a normal distribution, then put to unit length as the built-in encoders' are."""
    mean, root = _spread(encoder)
    drawn = mean + np.random.default_rng(seed).standard_normal((count, len(mean)), np.float32) @ root
    return drawn / np.linalg.norm(drawn, axis=1, keepdims=True)


def chunks(encoder: Encoder, count: int) -> Iterator[tuple[int, np.ndarray]]:
    for start in range(0, count, _CHUNK):
        yield start, strangers(encoder, min(_CHUNK, count - start), start + 1)


def fill(store: Store, encoder: Encoder, count: int) -> None:
    """Each stranger's id is their number. They have no faces."""
    for start, templates in chunks(encoder, count):
        records = [Record(str(row), b"", 0, row % 2, each, b"") for row, each in enumerate(templates, start)]
        store.update(lambda records=records: Change(add=records))
