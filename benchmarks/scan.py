"""The gallery's search beside faiss's IndexFlatL2, on one thread: `python -m benchmarks.scan`.

Templates are drawn like real ones, one to a person, and half of the probes are mated. Ours is the whole
search of a real gallery folder, from the probe to the ids; faiss searches its own copy in memory.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

from passframe.common.processes import prepare_process

prepare_process()  # one thread, before NumPy loads

from benchmarks.strangers import PAPERS_GALLERY, chunks, fill, strangers  # noqa: E402
from passframe.services.matcher.core import Matcher  # noqa: E402
from passframe.services.matcher.encoders import Encoder, load_encoder  # noqa: E402
from passframe.services.matcher.requests import Search  # noqa: E402
from passframe.services.matcher.sample import Sample  # noqa: E402
from passframe.services.matcher.searcher import Searcher  # noqa: E402
from passframe.services.matcher.stores import open_store  # noqa: E402
from passframe.services.matcher.stores.store import KeptEncoder  # noqa: E402
from training.datasets import samples  # noqa: E402

TOP, BATCH = 10, 64
_DUPLICATES_GALLERY, _DUPLICATES_SAMPLE = 100_000, 1024
_OWN_SHARE = 0.6  # of a mated probe; the rest is a stranger's


def build(folder: Path, rows: int, encoder: Encoder) -> Path:
    kept = KeptEncoder.of(encoder.name, encoder.fingerprint, encoder.dimension, encoder.export())
    fill(open_store(folder, kept), encoder, rows)
    return folder


def cold_identify(small: Path, large: Path, cpu_time: bool) -> dict[str, float]:
    """The whole command, in a new process, with the files in the page cache."""
    photo = samples("london", "development", expression="neutral", view="front")[0].path

    def identify(folder: Path) -> Callable[[int], object]:
        command = [Path(sys.executable).with_name("passframe"), "identify", photo, "--gallery", folder]
        return lambda _: subprocess.run(command, check=True, capture_output=True)

    clock = (lambda: sum(os.times()[2:4])) if cpu_time else time.perf_counter
    times = side_by_side({"cold_small_ms": identify(small), "cold_ms": identify(large)}, 3, clock)
    return times | {"cold_over_small": times["cold_ms"] / times["cold_small_ms"]}


def duplicates(folder: Path, encoder: Encoder, clock: Callable[[], float]) -> dict[str, float]:
    """Milliseconds for each photo of a sample, on one core. Faiss only finds the neighbours."""
    import faiss

    store, flat = open_store(folder), faiss.IndexFlatL2(encoder.dimension)
    for _, templates in chunks(encoder, store.count_photos()):
        flat.add(templates)
    store.warm()
    matcher, people = Matcher(store, None), store.page("", _DUPLICATES_SAMPLE)[0]
    pages = [people[start : start + BATCH] for start in range(0, len(people), BATCH)]
    jobs = {
        "duplicates_ms": lambda _: [matcher.suspects(page, Search(), matches_only=False) for page in pages],
        "faiss_all_pairs_ms": lambda _: flat.search(flat.reconstruct_n(0, len(people)), TOP),
    }
    times = {name: total / len(people) for name, total in side_by_side(jobs, 3, clock).items()}
    return times | {"duplicates_speed_up": times["faiss_all_pairs_ms"] / times["duplicates_ms"]}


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


def measure(folder: Path, rows: int, judge: Encoder, clock: Callable[[], float]) -> dict[str, float]:
    import faiss

    faiss.omp_set_num_threads(1)
    flat = faiss.IndexFlatL2(judge.dimension)
    for _, templates in chunks(judge, rows):
        flat.add(templates)
    probes = strangers(judge, BATCH, 0)
    probes[::2] = _OWN_SHARE * flat.reconstruct_n(0, BATCH // 2) + (1 - _OWN_SHARE) * probes[::2]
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
    shares = []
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
    parser.add_argument("--encoders", nargs="+", default=["resnet", "eigenface"])
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    for encoder in map(load_encoder, options.encoders):
        with tempfile.TemporaryDirectory() as scratch:
            folder = build(Path(scratch, "large"), options.rows, encoder)
            figures = measure(folder, options.rows, encoder, clock)
            small = build(Path(scratch, "small"), PAPERS_GALLERY, encoder)
            figures |= cold_identify(small, folder, options.cpu_time)
            medium = build(Path(scratch, "medium"), _DUPLICATES_GALLERY, encoder)
            figures |= duplicates(medium, encoder, clock)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                figures |= fresh.submit(time_to_ready, folder, clock).result()
        rounded = {name: round(value, 3) for name, value in figures.items()}
        print(json.dumps({"rows": options.rows, "encoder": encoder.name, **rounded}), flush=True)


if __name__ == "__main__":
    main()
