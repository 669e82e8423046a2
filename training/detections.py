"""Each labelled photo's detection, made once and kept on disk, since every trainer reads the same ones."""

import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from passframe.common.detection import Detection
from training.clean import DETECTOR
from training.datasets import ROOT, Sample

Made = TypeVar("Made")

# `make train` empties the folder first. After a change to the detector or to a fault, empty it by hand.
CACHE = Path(os.environ.get("PASSFRAME_DETECTION_CACHE", ROOT / ".cache" / "detections"))


def detection_of(sample: Sample) -> Detection:
    """With the default options: the whole photo is the frame."""
    return cached(sample, "", lambda: DETECTOR.detect(sample.read()))


def cached(sample: Sample, version: str, make: Callable[[], Made]) -> Made:
    """What `make` gives for this named version of the photo."""
    path = CACHE / sample.dataset / version / f"{sample.path.stem}.pkl"
    if path.exists():
        kept: Made = pickle.loads(path.read_bytes())
        return kept
    made = make()
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = path.with_suffix(f".{os.getpid()}")  # two trainers may run at once
    staged.write_bytes(pickle.dumps(made))
    staged.replace(path)
    return made
