"""The int8 scan never shuts out a row that brute force would list."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from passframe.services.matcher.distance import MAX_DIMENSION, Neighbour, distances, nearest_people
from passframe.services.matcher.scan import index
from passframe.services.matcher.scan.index import NOBODY, ScanIndex
from passframe.services.matcher.scan.one_pass import OnePass
from passframe.services.matcher.scan.rotation import Rotation

SHAPES = {
    "isotropic": lambda x: x,
    "decaying": lambda x: x / np.arange(1, x.shape[1] + 1),
    "integer ties": lambda x: np.rint(x),
    "signs": np.sign,
    "duplicates": lambda x: x[np.arange(len(x)) % 3],
    "near duplicates": lambda x: x[0] + 1e-6 * x,
    "zero rows": lambda x: x * (np.arange(len(x)) % 2)[:, None],
    "one dominant value": lambda x: x * np.where(np.arange(x.shape[1]), 1, 1e3),
    "common offset": lambda x: x + 1e3,
    "mixed lengths": lambda x: x * 10.0 ** (np.arange(len(x)) % 7 - 4)[:, None],
}


def ranked(templates, people, rows, probe, top):
    return nearest_people(map(Neighbour, distances(templates[rows], probe), people[rows], rows, rows), top)


def any_rotation(templates, random):
    dimension = templates.shape[1]
    axes = np.linalg.qr(random.standard_normal((dimension, dimension)))[0]
    return Rotation(templates.mean(axis=0), axes.astype(np.float32), int(random.integers(1, dimension + 1)))


@pytest.mark.parametrize("shape", SHAPES)
@given(
    seed=st.integers(0, 2**32),
    count=st.integers(1, 600),
    dimension=st.sampled_from([1, 2, 7, 128, 513]),
    probe_count=st.integers(1, 9),
    top=st.integers(1, 12),
    exponent=st.sampled_from([-42, -30, -22, -13, -6, 0, 0, 0, 8]),
    rotated=st.booleans(),
)
def test_the_shortlist_ranks_as_the_whole_gallery_does(
    shape, seed, count, dimension, probe_count, top, exponent, rotated
):
    random = np.random.default_rng(seed)
    made = SHAPES[shape](random.standard_normal((count + probe_count, dimension))) * 10.0**exponent
    templates, probes = np.split(made.astype(np.float32), [count])
    rows, people, parts = np.arange(count), random.integers(0, count, count), random.integers(0, 2, count)
    removed, left_out = rows[random.random(count) < 0.2], random.integers(NOBODY, count, probe_count)
    scan = ScanIndex(dimension, 2, any_rotation(templates, random) if rotated and dimension < 200 else None)
    one_pass = OnePass(probes, top, left_out)
    for chosen in np.array_split(np.setdiff1d(rows, removed), 3):
        one_pass.add(chosen, people[chosen], templates[chosen])
    for part in (0, 1):
        for chosen in np.array_split(rows[parts == part], 2):
            scan.add(part, chosen, people[chosen], templates[chosen])
    scan.remove(removed)

    shortlists = scan.shortlist(probes, top, [0, 1], left_out), one_pass.shortlists()
    for probe, absent, *each in zip(probes, left_out, *shortlists, strict=True):
        expected = ranked(templates, people, np.setdiff1d(rows[people != absent], removed), probe, top)
        assert [ranked(templates, people, shortlist, probe, top) for shortlist in each] == [expected] * 2


def test_a_rotation_is_fitted_only_where_few_directions_hold_the_variance():
    spread = np.random.default_rng(0).standard_normal((2000, 64), np.float32)

    assert Rotation.fitted(spread) is None
    assert Rotation.fitted(5 + spread * np.where(np.arange(64) % 6, 0.01, 1)).leading == 16


def test_rows_that_a_later_commit_added_are_ignored():
    templates, scan = np.float32([[3], [2], [1]]), ScanIndex(1, 1)
    scan.add(0, np.arange(3), np.arange(3), templates)

    assert scan.shortlist(templates[2:], 1, [0], np.array([NOBODY]), end=2)[0].tolist() == [1]


def test_the_shortlist_is_short_across_many_blocks(monkeypatch):
    monkeypatch.setattr(index, "_BLOCK_BYTES", 2**17)
    templates = np.random.default_rng(0).standard_normal((20_001, 128), np.float32)
    rows, scan = np.arange(20_000), ScanIndex(128, 1)
    scan.add(0, rows, rows, templates[:-1])

    [shortlist] = scan.shortlist(templates[-1:], 10, [0], np.array([NOBODY]))

    assert len(shortlist) < 50
    assert ranked(templates, rows, shortlist, templates[-1], 10) == ranked(
        templates, rows, rows, templates[-1], 10
    )


def test_the_longest_template_cannot_overflow_the_sums():
    templates = np.float32([[-1], [1], [0.5]]).repeat(MAX_DIMENSION, axis=1)
    scan = ScanIndex(MAX_DIMENSION, 1)
    scan.add(0, np.arange(3), np.arange(3), templates)

    assert scan.shortlist(templates[1:2], 1, [0], np.array([NOBODY]))[0].tolist() == [1]


def test_the_scan_compiles_for_any_processor_and_with_nowhere_to_cache():
    """Numba is told to use only the folder that the user names, and none is named."""
    script = """if True:
        import numpy as np
        from passframe.services.matcher.scan.index import ScanIndex
        templates, scan = np.random.default_rng(0).standard_normal((99, 30), np.float32), ScanIndex(30, 1)
        scan.add(0, np.arange(99), np.arange(99), templates)
        print(*np.concatenate(scan.shortlist(templates[50:55], 1, [0], np.full(5, -1))))
    """
    settings = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": "",
        "NUMBA_CPU_NAME": "generic",
    }

    assert (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | settings)
        == b"50 51 52 53 54\n"
    )
