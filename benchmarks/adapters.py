"""What each adapter adds to the gRPC calls beneath it: `python -m benchmarks.adapters`.

The two ways take turns, one request at a time. The peers run on this machine. Wall time counts their work,
with their writes to disk, as the adapter's; CPU time leaves it out.
"""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

import passframe
from benchmarks.servers import Served
from examples.peers.activemq import ActiveMq
from examples.peers.mosip import DataShare, Queues, request
from examples.peers.orthanc import running_orthanc
from examples.portraits import public_portraits
from passframe import dicom
from passframe.common.records import cbeff

_WARM_UP = 5  # rounds that are not counted


class Timings:
    """Wall time, and the CPU time of passframe's own processes."""

    def __init__(self, *servers: Served) -> None:
        roots = [psutil.Process(served.process.pid) for served in servers]
        self._processes = roots + [child for root in roots for child in root.children(recursive=True)]
        self._wall: dict[str, list[float]] = defaultdict(list)
        self._cpu: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def of(self, name: str, as_peer: bool = False) -> Iterator[None]:
        """`as_peer`: this process plays MOSIP, so its own CPU time is left out."""
        servers, own, started = self._servers_cpu(), time.process_time(), time.perf_counter()
        yield
        self._wall[name].append(time.perf_counter() - started)
        own = 0 if as_peer else time.process_time() - own
        self._cpu[name].append(own + self._servers_cpu() - servers)

    def print_row(self, job: str, direct: list[str], adapted: list[str]) -> None:
        cells = ""
        # CPU time is counted in ticks of 10 ms, so only its mean is fine enough.
        for seconds, middle in ((self._wall, statistics.median), (self._cpu, statistics.mean)):
            before, after = (
                sum(middle(seconds[name][_WARM_UP:]) for name in names) for names in (direct, adapted)
            )
            cells += (
                f"{1000 * before:10.1f}{1000 * (after - before):+8.1f}{100 * (after / before - 1):+6.0f} %"
            )
        print(f"{job:<30}{cells}")

    def _servers_cpu(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self._processes)


def portrait() -> np.ndarray:
    """About 1,400 × 1,500 pixels, with room for the ICAO crop."""
    roomy = Image.fromarray(np.pad(public_portraits()["hopper"], ((150, 0), (100, 100), (0, 0)), mode="edge"))
    return np.asarray(roomy.resize((2 * roomy.width, 2 * roomy.height), Image.Resampling.BICUBIC))


def time_mosip(served: Served, folder: Path, rounds: int) -> None:
    """With the lossless JPEG 2000 that MOSIP asks of a registration."""
    content = passframe.export(portrait(), "cbeff", codec="jpeg2000-lossless").content
    [record] = cbeff.face_blocks(content)
    gallery = passframe.Gallery(matcher=served.address["matcher"])
    gallery.enroll(record, "earlier")
    with ActiveMq(folder) as broker, DataShare() as share, Queues(broker.port).listen() as queues:
        peers = f"--matcher={served.address['matcher']}", f"--mosip-broker={broker.url}"
        with Served("mosip", *peers, *share.adapter_options(folder)) as adapter:
            timings = Timings(served, adapter)
            for _ in range(rounds):
                with timings.of("enroll"):
                    gallery.enroll(record, "direct")
                gallery.delete("direct")
                insert = request("insert", referenceId="adapted", referenceURL=share.share(content))
                with timings.of("insert", as_peer=True):
                    assert queues.ask(insert)["returnValue"] == "1"
                with timings.of("search"):
                    gallery.identify_id("adapted")
                with timings.of("identify", as_peer=True):
                    assert queues.ask(request("identify", referenceId="adapted"))["returnValue"] == "1"
                gallery.delete("adapted")
    timings.print_row("MOSIP insert", ["enroll"], ["insert"])
    timings.print_row("MOSIP identify by id", ["search"], ["identify"])
    timings.print_row("MOSIP registration: both", ["enroll", "search"], ["insert", "identify"])


def time_dicom(served: Served, folder: Path, rounds: int) -> None:
    photo = passframe.crop(portrait()).content
    services = {"detector": served.address["detector"], "analyzer": served.address["analyzer"]}
    timings = Timings(served)
    with running_orthanc(folder) as archive:
        for turn in range(rounds):
            for name, address in (("C-STORE", archive.dicom_address), ("STOW-RS", archive.web_address)):
                with timings.of("export"):
                    export = passframe.export(
                        photo, "dicom", subject={"id": f"{name}{turn}"}, pad=True, **services
                    )
                with timings.of(name):
                    dicom.send(export.content, address)
            with timings.of("fetch"):
                [fetched] = dicom.fetch(f"STOW-RS{turn}", archive.web_address)
            with timings.of("check"):
                passframe.check(fetched.content, analyzer=services["analyzer"])
    for name in ("C-STORE", "STOW-RS"):
        timings.print_row(f"DICOM export, then {name}", ["export"], ["export", name])
    timings.print_row("DICOM fetch, then check", ["check"], ["fetch", "check"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=60)
    rounds = parser.parse_args().rounds + _WARM_UP
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Served(
            "detector", "analyzer", "matcher", "--workers=1", "--gallery", folder / "gallery"
        ) as served:
            print(f"Encoder: {passframe.Gallery(matcher=served.address['matcher']).stats().encoder}")
            print(f"{'ms':<30}{'gRPC wall':>10}{'adapter adds':>16}{'gRPC CPU':>10}{'adapter adds':>16}")
            time_mosip(served, folder, rounds)
            time_dicom(served, folder, rounds)


if __name__ == "__main__":
    main()
