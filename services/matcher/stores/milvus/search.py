"""Milvus shortlists, and our own distance ranks. A list that may be too short is fetched again, longer."""

from collections.abc import Iterator, Sequence

import numpy as np

from passframe.common.arrays import Floats
from passframe.services.matcher.distance import Neighbour, distances, nearest_people
from passframe.services.matcher.stores.milvus.connection import Row
from passframe.services.matcher.stores.milvus.photos import Photos, id_in, partition_name

_MAX_HITS = 16_384  # Milvus's limit for one probe
_ANSWER_BYTES = 2**26  # Milvus refuses an answer of over 100 MiB
_TEXT_BYTES = 1200  # of a hit, at most: its key, id and digest
_ROUNDING = 1e-4  # Milvus sums in float32, in any order: a generous share of the squares involved


def nearest(
    photos: Photos, probes: Floats, top: int, partitions: Sequence[int], left_out: Sequence[str]
) -> list[list[Neighbour]]:
    results: list[list[Neighbour]] = [[] for _ in probes]
    most = min(_MAX_HITS, _hits_that_fit(probes))
    open_probes, limit = list(range(len(probes))), min(2 * top + 8, most)
    while open_probes:
        asked, open_probes = open_probes, []
        for at, rows in zip(asked, _shortlists(photos, probes[asked], limit, partitions), strict=True):
            ranked = _ranked(rows, probes[at])
            results[at] = nearest_people((n for n in ranked if not left_out or n.id != left_out[at]), top)
            if len(rows) == limit < most and not _clear_of(results[at], top, ranked[-1], probes[at]):
                open_probes.append(at)
        limit = min(4 * limit, most)
    return results


def _hits_that_fit(probes: Floats) -> int:
    return _ANSWER_BYTES // (4 * int(probes.shape[1]) + _TEXT_BYTES)


def _shortlists(photos: Photos, probes: Floats, limit: int, partitions: Sequence[int]) -> Iterator[list[Row]]:
    at_once = _hits_that_fit(probes) // limit
    for start in range(0, len(probes), at_once):
        answer = photos.connection.call(
            "search",
            photos.name,
            probes[start : start + at_once].astype(np.float32).tolist(),
            limit=limit,
            output_fields=["person", "digest", "template"],
            partition_names=list(map(partition_name, partitions)),
            search_params={"metric_type": "L2"},
            consistency_level="Strong",
        )
        yield from ([hit["entity"] for hit in hits] for hits in answer)


def _ranked(rows: list[Row], probe: Floats) -> list[Neighbour]:
    templates = np.array([row["template"] for row in rows], np.float32).reshape(-1, len(probe))
    digests = (bytes.fromhex(row["digest"]) for row in rows)
    return sorted(map(Neighbour, distances(templates, probe).tolist(), map(id_in, rows), digests, templates))


def _clear_of(found: list[Neighbour], top: int, last: Neighbour, probe: Floats) -> bool:
    """Whether nothing that Milvus put after the `last` hit could be among the `top`."""
    slack = _ROUNDING * (last.distance**2 + float(probe @ probe))
    return len(found) == top and found[-1].distance ** 2 < last.distance**2 - slack
