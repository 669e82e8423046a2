"""What is known about each photo's pose, proportions, eyes, mouth, expression and gaze."""

import math
from functools import cache

from training.datasets import LABELS, Sample, read_rows

# Posed for the camera, with the whole head in view.
PORTRAITS = ("london", "congress_pairs", "us_congress", "generated")
_SNAPSHOTS = ("fairface", "fairface_200", "lfw_mtfl", "lfw_pairs")
DATASETS = (*PORTRAITS, *_SNAPSHOTS, "pointing04", "genki4k", "orl")
# By ensemble. Degrees for yaw, pitch, gaze_across and gaze_up; the logarithm of the ratio for stretch;
# 1/m for nearness. 1 for a fault in left_eye, right_eye, mouth, smile, frown and raised_brows.
Truth = dict[str, float]

UNDISTORTED: Truth = {"stretch": 0, "nearness": 0}
RELAXED_BROWS: Truth = {"frown": 0, "raised_brows": 0}
FRONTAL: Truth = {"yaw": 0, "pitch": 0}
OPEN_EYES: Truth = {"left_eye": 0, "right_eye": 0}
AT_CAMERA: Truth = {"gaze_across": 0, "gaze_up": 0}
_MEANINGS: dict[tuple[str, str], Truth] = {
    ("eyes", "open"): OPEN_EYES,
    ("eyes", "shut"): {"left_eye": 1, "right_eye": 1},
    ("mouth", "closed"): {"mouth": 0},
    ("mouth", "open"): {"mouth": 1},
    ("gaze", "camera"): AT_CAMERA,
    ("smile", "none"): {"smile": 0},
    ("smile", "smile"): {"smile": 1},
    ("brows", "relaxed"): RELAXED_BROWS,
    ("brows", "frown"): {"frown": 1},
    ("brows", "raised"): {"raised_brows": 1},
    ("pose", "frontal"): FRONTAL,
}
_SIGNED = ("yaw", "gaze_across")
_WIDEST_GAZE = 15  # degrees


def truth_of(sample: Sample) -> Truth:
    """From the makers' labels, and from the model-labelled ones where those are sure."""
    given, truth = sample.labels, {}
    match sample.dataset:
        case "london" if given["view"] == "front":
            truth = FRONTAL | OPEN_EYES | AT_CAMERA | RELAXED_BROWS
            truth["smile"] = given["expression"] == "smiling"
            if not truth["smile"] or given["model_labelled_teeth_visible"] == "1":
                truth["mouth"] = truth["smile"]
        case "pointing04":
            truth = {"yaw": -float(given["pan_deg"]), "pitch": float(given["tilt_deg"])}
            if max(map(abs, truth.values())) <= _WIDEST_GAZE:  # they look at the marker that they face
                truth |= {"gaze_across": truth["yaw"], "gaze_up": truth["pitch"]}
        case "genki4k":
            truth = {axis: math.degrees(float(given[f"{axis}_rad"])) for axis in ("yaw", "pitch")}
            truth["smile"] = int(given["smile"])
        case "lfw_mtfl":
            truth = {"smile": int(given["smile"])}
        case "us_congress" | "congress_pairs":  # official portraits
            truth = OPEN_EYES | AT_CAMERA | RELAXED_BROWS
    if sample.dataset in PORTRAITS + _SNAPSHOTS and given.get("view", "front") == "front":
        truth = truth | UNDISTORTED
    for feature, judgement in model_labels(sample).items():
        truth = truth | _MEANINGS.get((feature, judgement), {})
    return truth


def model_labels(sample: Sample) -> dict[str, str]:
    return _label_rows().get((sample.dataset, sample.labels["file"]), {})


@cache
def _label_rows() -> dict[tuple[str, str], dict[str, str]]:
    rows = {(row.pop("dataset"), row.pop("file")): row for row in read_rows(LABELS / "subject.csv")}
    return {
        photo: {k.removeprefix("model_labelled_"): v for k, v in row.items()} for photo, row in rows.items()
    }


def mirrored(truth: Truth) -> Truth:
    swap = {"left_eye": "right_eye", "right_eye": "left_eye"}
    return {swap.get(key, key): -value if key in _SIGNED else value for key, value in truth.items()}
