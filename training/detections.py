"""Each labelled photo's detection, made once and kept on disk, since every trainer reads the same ones."""

import os
import pickle
from pathlib import Path

from passframe.common.detection import Detection
from training.clean import DETECTOR
from training.datasets import ROOT, Sample

# `make train` empties the folder first. After a change to the detector, empty it by hand.
CACHE = Path(os.environ.get("PASSFRAME_DETECTION_CACHE", ROOT / ".cache" / "detections"))


def detection_of(sample: Sample) -> Detection:
    """With the default options: the whole photo is the frame."""
    path = CACHE / sample.dataset / f"{sample.path.stem}.pkl"
    if path.exists():
        detection: Detection = pickle.loads(path.read_bytes())
        return detection
    detection = DETECTOR.detect(sample.read())
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = path.with_suffix(f".{os.getpid()}")  # two trainers may run at once
    staged.write_bytes(pickle.dumps(detection))
    staged.replace(path)
    return detection
