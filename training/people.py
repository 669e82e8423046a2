"""Finds the FairFace photos that show one person, since the set names nobody: `python -m training.people`.

Its file fixes the split, so `make train` never runs it. Strangers joined by mistake do no harm, and one
person left in two splits does, so the distance is generous.
"""

import csv

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import euclidean_distances

from passframe.common.arrays import Floats
from passframe.services.matcher.encoders import load_encoder
from passframe.services.matcher.portrait import Portrait
from training.datasets import FAIRFACE_PEOPLE, Sample, samples
from training.detections import detection_of

# Of the distance to the two faces' usual neighbours. On contact sheets, most pairs at 0.81 were one person,
# and few at 0.87.
_SAME_PERSON = 0.86
_NEIGHBOURS = slice(4, 24)  # past the photo itself and any others of its person


def clusters(templates: Floats) -> list[int]:
    distances = euclidean_distances(templates)
    usual = np.sort(distances, axis=1)[:, _NEIGHBOURS].mean(axis=1)
    same = distances < _SAME_PERSON * np.sqrt(np.outer(usual, usual))
    return list(connected_components(same)[1])


def write_people(photos: list[Sample], templates: Floats) -> None:
    """A person takes the name of their first photo, and only their other photos are listed."""
    names: dict[int, str] = {}
    with FAIRFACE_PEOPLE.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["subject", "same_person_as"])
        for photo, cluster in zip(photos, clusters(templates), strict=True):
            subject = photo.labels["subject"]
            if names.setdefault(cluster, subject) != subject:
                writer.writerow([subject, names[cluster]])


def main() -> None:
    encoder = load_encoder("resnet")
    photos = [photo for photo in samples("fairface") if detection_of(photo).face]
    write_people(photos, np.array([encoder.encode(Portrait.of(detection_of(photo))) for photo in photos]))


if __name__ == "__main__":
    main()
