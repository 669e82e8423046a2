"""Wall milliseconds of each feature through each interface."""

import http.client
import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import passframe
from benchmarks.servers import Served
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import Job, cli, heading, row, side_by_side, timed
from benchmarks.strangers import PAPERS_GALLERY

_GALLERIES = (PAPERS_GALLERY, 100_000, 1_000_000)
_MOST_FOR_DUPLICATES = 100_000  # its time grows with the square of the size
_ids = (f"new-{number}" for number in itertools.count())


def run(inputs: Inputs) -> None:
    heading("Job", "Photo", "Python", "gRPC", "Web", "CLI, cold")
    for size in _GALLERIES:
        folder = inputs.gallery(size)
        with Served("--gallery", folder) as served, passframe.Gallery(folder) as local:
            remote = passframe.Gallery(matcher=served.address["matcher"])
            web = partial(_post, http.client.HTTPConnection(served.address["web"]))
            jobs = list(_photo_jobs(served, web, inputs.folder / "out")) if size == PAPERS_GALLERY else []
            identify = partial(cli, "identify", "--gallery", folder)
            jobs.append(
                (f"identify at {size:,}", local.identify, remote.identify, partial(web, "identify"), identify)
            )
            jobs.append(
                (
                    f"enrol at {size:,}",
                    partial(_enrol, local),
                    partial(_enrol, remote),
                    partial(web, "enroll?unless_duplicate=false"),
                    lambda file, folder=folder: cli("enroll", file, "--id", next(_ids), "--gallery", folder),
                )
            )
            if size <= _MOST_FOR_DUPLICATES:
                _duplicates(size, local, remote, folder)
            for (name, *warm, cold), (photo, files) in itertools.product(jobs, inputs.photos.items()):
                times = side_by_side(warm, files, 4) + side_by_side([cold], files, 3, run=1)
                row(name, photo, *(time.wall for time in times))


def _photo_jobs(served: Served, web, out: Path) -> Iterator[tuple[str, Job, Job, Job, Job]]:
    check, crop, export = passframe.check, passframe.crop, partial(passframe.export, format="dg2")
    detector, analyzer = served.address["detector"], served.address["analyzer"]
    yield "check", check, partial(check, analyzer=analyzer), partial(web, "check"), partial(cli, "check")
    write = partial(cli, "crop", "-o", out.with_suffix(".jpg"))
    yield "crop", crop, partial(crop, detector=detector), partial(web, "crop"), write
    write = partial(cli, "export", "-o", out, "--format", "dg2")
    yield "export DG2", export, partial(export, detector=detector), partial(web, "export"), write


def _duplicates(size: int, local: passframe.Gallery, remote: passframe.Gallery, folder: Path) -> None:
    jobs = (
        lambda _: local.duplicates(),
        lambda _: remote.duplicates(),
        lambda _: cli("gallery", "duplicates", "--gallery", folder),
    )
    python, grpc, command = (timed(job, folder).wall for job in jobs)
    row(f"duplicates at {size:,}", "", python, grpc, "", command)


def _enrol(gallery: passframe.Gallery, file: Path) -> None:
    gallery.enroll(file, next(_ids))


def _post(connection: http.client.HTTPConnection, operation: str, file: Path) -> None:
    headers = {"passframe-id": next(_ids), "content-type": "application/octet-stream"}
    connection.close()  # the page drops a connection that has idled through the other jobs
    connection.request("POST", f"/api/{operation}", file.read_bytes(), headers)
    response = connection.getresponse()
    body = response.read()
    assert response.status == 200, body
