"""The ratios against peers, and of gRPC against the same work in process."""

from functools import partial
from pathlib import Path

import passframe
from benchmarks import dlib_peer
from benchmarks.servers import Served
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.peers import peer
from benchmarks.speed.timing import Job, cli, heading, row, side_by_side
from benchmarks.strangers import PAPERS_GALLERY
from passframe.common.detection import DetectOptions
from passframe.services.matcher.encoders import load_encoder
from passframe.services.matcher.portrait import Portrait
from training.clean import DETECTOR


def run(inputs: Inputs) -> None:
    heading("Measure", "Ours, ms", "Theirs, ms", "Ours over theirs", "Theirs over ours")
    with peer("mediapipe") as mediapipe:
        for size, files in inputs.photos.items():
            _compare(f"All checks, {size}, CPU time; MediaPipe", passframe.check, mediapipe, files, "cpu")
    _compare(
        "Cold `check`; MediaPipe's cold run", partial(cli, "check"), _cold_mediapipe, inputs.small, turns=2
    )
    row("`passframe --help`", side_by_side([lambda _: cli("--help")], inputs.small, 2)[0].wall, "", "", "")
    with peer("face_recognition", 0) as theirs:
        for name in ("eigenface", "resnet"):
            ours = partial(_template, load_encoder(name, dlib_peer.model_dir()))
            _compare(f"Photo to `{name}` template; face_recognition", ours, theirs, inputs.small, turns=15)
    folder = inputs.gallery(PAPERS_GALLERY)
    with Served("detector", "analyzer", "matcher", "--gallery", folder) as served:
        remote = passframe.Gallery(matcher=served.address["matcher"]).identify
        with peer("face_recognition", PAPERS_GALLERY) as theirs:
            _compare("Identify at 11,886 over gRPC; face_recognition", remote, theirs, inputs.small, turns=15)
        _compare("Identify over gRPC; in process", remote, passframe.Gallery(folder).identify, inputs.small)
        for call, service in ((passframe.check, "analyzer"), (passframe.crop, "detector")):
            remote = partial(call, **{service: served.address[service]})
            _compare(f"{call.__name__.title()} over gRPC; in process", remote, call, inputs.small)


def _compare(
    name: str, ours: Job, theirs: Job, files: list[Path], clock: str = "wall", turns: int = 60
) -> None:
    own, other = (getattr(time, clock) for time in side_by_side([ours, theirs], files, turns))
    row(name, own, other, own / other, other / own)


def _template(encoder, file: Path) -> None:
    encoder.encode(Portrait.of(DETECTOR.detect(file.read_bytes(), DetectOptions(face_only=True))))


def _cold_mediapipe(file: Path) -> None:
    with peer("mediapipe") as job:
        job(file)
