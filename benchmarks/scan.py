"""The gallery's search beside faiss's IndexFlatL2, on one thread: `python -m benchmarks.scan`.

Templates are synthetic: random directions, one to a person, with half of the probes mated. Ours is the
whole search of a real gallery folder, from the probe to the ids; faiss searches its own copy in memory.
"""

import argparse
import json
import multiprocessing
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

from passframe.common.processes import prepare_process

prepare_process()  # one thread, before NumPy loads

import numpy as np  # noqa: E402

from passframe.services.matcher.encoders import load_encoder  # noqa: E402
from passframe.services.matcher.requests import Search  # noqa: E402
from passframe.services.matcher.sample import Sample  # noqa: E402
from passframe.services.matcher.searcher import Searcher  # noqa: E402
from passframe.services.matcher.stores import open_store  # noqa: E402
from passframe.services.matcher.stores.store import Change, KeptEncoder, Record  # noqa: E402

TOP, BATCH, CHUNK = 10, 64, 20_000


def directions(count: int, dimension: int, seed: int) -> np.ndarray:
    rows = np.random.default_rng(seed).standard_normal((count, dimension), np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def chunks(rows: int, dimension: int) -> Iterator[tuple[int, np.ndarray]]:
    for start in range(0, rows, CHUNK):
        yield start, directions(min(CHUNK, rows - start), dimension, start + 1)


def build(folder: Path, rows: int, dimension: int) -> None:
    store = open_store(folder, KeptEncoder.of("synthetic", "synthetic", dimension, b"none"))
    for start, templates in chunks(rows, dimension):
        records = [Record(str(row), b"", 0, row % 2, each, b"") for row, each in enumerate(templates, start)]
        store.update(lambda records=records: Change(add=records))


def resident_bytes() -> int:
    """Linux only. Mapped files are left out: the kernel takes those back when it needs to."""
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return 1024 * int(status["RssAnon"].split()[0])


def time_to_ready(folder: Path, clock: Callable[[], float]) -> dict[str, float]:
    """In a fresh process, with the files in the page cache. Numba's own memory is not the gallery's."""
    start = clock()
    from passframe.services.matcher.scan.index import compile_kernels

    compile_kernels()
    before, store = resident_bytes(), open_store(folder)
    store.warm()
    values = store.count_photos() * store.encoder().dimension
    return {"ready_s": clock() - start, "resident_bytes_per_dimension": (resident_bytes() - before) / values}


def side_by_side(jobs: dict[str, Callable[[int], object]], rounds: int, clock) -> dict[str, float]:
    """Median milliseconds. The jobs take turns, so that they share any noise."""
    times = {name: [] for name in jobs}
    for turn in range(rounds):
        for name, job in jobs.items():
            start = clock()
            job(turn)
            times[name].append(1000 * (clock() - start))
    return {name: median(values) for name, values in times.items()}


def measure(folder: Path, rows: int, dimension: int, clock: Callable[[], float]) -> dict[str, float]:
    import faiss

    faiss.omp_set_num_threads(1)
    flat = faiss.IndexFlatL2(dimension)
    for _, templates in chunks(rows, dimension):
        flat.add(templates)
    probes = directions(BATCH, dimension, 0)
    probes[::2] = 0.8 * flat.reconstruct_n(0, BATCH // 2) + 0.6 * probes[::2]
    store = open_store(folder)
    store.warm()
    encoder, ours, theirs = store.encoder(), {}, {}
    single = side_by_side(
        {
            "ms": lambda at: ours.update({at: store.nearest(encoder, probes[at : at + 1], TOP)[0]}),
            "faiss_ms": lambda at: theirs.update({at: flat.search(probes[at : at + 1], TOP)[1][0].tolist()}),
        },
        BATCH // 2,
        clock,
    )
    threshold, faiss.cvar.distance_compute_blas_threshold = faiss.cvar.distance_compute_blas_threshold, 1
    batch = side_by_side(
        {
            "batch_ms": lambda _: store.nearest(encoder, probes, TOP),
            "faiss_batch_ms": lambda _: flat.search(probes, TOP),
        },
        3,
        clock,
    )
    faiss.cvar.distance_compute_blas_threshold = threshold
    judge, shares = load_encoder("eigenface"), []  # any calibration will do: only the time counts
    for probe in probes:
        sample = Sample(b"", 0, probe, judge.fingerprint, (), None)
        start = clock()
        preliminary, final = (
            clock() - start for _ in Searcher(store, encoder, judge).in_stages(sample, Search(TOP))
        )
        shares.append(preliminary / final)
    same = sum([int(found.id) for found in ours[at]] == theirs[at] for at in ours)
    return {
        **single,
        "speed_up": single["faiss_ms"] / single["ms"],
        "identical": same / len(ours),
        **batch,
        "batch_speed_up": batch["faiss_batch_ms"] / batch["batch_ms"],
        "preliminary_share": median(shares),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--dimensions", type=int, nargs="+", help="default: those of the built-in encoders")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    resnet = 128  # loading it would need its download
    built_in = {resnet, *(load_encoder(name).dimension for name in ("eigenface", "eigenface-classic"))}
    for dimension in options.dimensions or sorted(built_in):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            build(folder, options.rows, dimension)
            figures = measure(folder, options.rows, dimension, clock)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                figures |= fresh.submit(time_to_ready, folder, clock).result()
        rounded = {name: round(value, 3) for name, value in figures.items()}
        print(json.dumps({"rows": options.rows, "dimension": dimension, **rounded}), flush=True)


if __name__ == "__main__":
    main()
