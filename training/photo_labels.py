"""Model-labelled judgements of coverings, light and marks, from training/labels.

A model looked at contact sheets and wrote 1 (the fault shows), 0 or "unsure". For training and calibration
people, it saw the likely end of each set as a rough measure ranked it. It saw FairFace's test people in
file order, with no check's answer beside them.
"""

from functools import cache

from training.datasets import DATA, LABELS, Sample, read_rows

_FILES = ("coverings.csv", "photography.csv")
_PREFIX = "model_labelled_"
_JUDGEMENTS = {"1": True, "0": False, "unsure": None}


def judgements(sample: Sample) -> dict[str, bool | None]:
    """By check: whether its fault shows, or None where nobody can say. Checks not judged are absent."""
    file = sample.path.relative_to(DATA / sample.dataset).as_posix()
    return _judged().get((sample.dataset, file), {})


def free_of(sample: Sample, *checks: str) -> bool:
    """Whether none of these faults was seen or suspected."""
    return all(judgements(sample).get(check, False) is False for check in checks)


@cache
def _judged() -> dict[tuple[str, str], dict[str, bool | None]]:
    judged: dict[tuple[str, str], dict[str, bool | None]] = {}
    for row in (row for file in _FILES for row in read_rows(LABELS / file)):
        own = judged.setdefault((row.pop("dataset"), row.pop("file")), {})
        own.update({column.removeprefix(_PREFIX): _JUDGEMENTS[word] for column, word in row.items() if word})
    return judged
