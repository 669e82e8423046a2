"""Trains the two shipped bases, and calibrates them and `resnet`.

ORL and the two Congress sets never shape a basis, and no test person is used at all.
"""

import argparse
from dataclasses import replace
from itertools import compress

import msgspec
import numpy as np
from sklearn.linear_model import Ridge

from benchmarks import dlib_peer
from passframe.common.arrays import Floats
from passframe.services.matcher.calibration import Calibration
from passframe.services.matcher.distance import cross_distances
from passframe.services.matcher.encoders import SHIPPED_BASES, Encoder, load_encoder, resnet
from passframe.services.matcher.encoders.basis import Basis, Kind
from passframe.services.matcher.encoders.calibrating import Pairs
from passframe.services.matcher.encoders.fitting import DIMENSIONS, blind_to, train_basis
from passframe.services.matcher.portrait import Portrait
from training.archive import archive
from training.datasets import Split
from training.distillation import TAUGHT_AXES, taught
from training.portraits import Shot, lfw_shots, people_of, pointing_shots, shots

DEVELOPMENT: tuple[Split, ...] = ("train", "calibration")
PASSPORT_YAW = 10  # degrees: ICAO's 5, and the error of measuring it
_SAME_PERSON_DISTANCE = 0.34  # by resnet; the three LFW people seen to be in congress_pairs lie nearer
_CROWD_RANKS = slice(20, 80)  # the neighbours that a search of a large gallery fits
_CROWD_PENALTY = 1e-4  # only to quiet the values that hardly vary


def classic_basis() -> Basis:
    """On frontal faces, like the paper's: pixels would spend their components on pose."""
    found = lfw_shots("train", max_yaw=PASSPORT_YAW) + shots("fairface_200", "train", max_yaw=PASSPORT_YAW)
    return train_basis("eigenface-classic", Kind.PIXELS, people_of(found))


def default_basis() -> Basis:
    network = load_encoder("resnet", dlib_peer.model_dir())
    london = shots("london", "train", view="front")
    fairface = shots("fairface", "train")
    found = lfw_shots("train") + shots("genki4k", "train", max_yaw=20) + london + fairface
    found += pointing_shots("train", max_pan=15, max_tilt=15) + shots("generated", "train", max_yaw=20)
    templates = np.array([network.encode(shot.portrait) for shot in found])
    kept = _unlike_renewals(network, found, templates)
    found = list(compress(found, kept))
    # This costs 5 points of rank-1 on LFW's calibration people. It is kept for fairness: see `blind_to`.
    crowds = _crowds(london, "gender") + _crowds(fairface, "ethnicity")
    dimension = DIMENSIONS[Kind.TEXTURE] - TAUGHT_AXES + len(crowds)
    basis = train_basis("eigenface", Kind.TEXTURE, people_of(found), dimension)
    return blind_to(taught(basis, [shot.portrait for shot in found], templates[kept]), crowds)


def _unlike_renewals(network: Encoder, found: list[Shot], templates: Floats) -> list[bool]:
    """Some people of congress_pairs are in other sets too, and no label says which."""
    renewals = np.array([network.encode(shot.portrait) for shot in shots("congress_pairs")])
    alike = cross_distances(templates, renewals).min(axis=1) < _SAME_PERSON_DISTANCE
    suspects = {shot.sample.person for shot in compress(found, alike)}
    return [shot.sample.person not in suspects for shot in found]


def _crowds(found: list[Shot], label: str) -> list[list[Portrait]]:
    values = sorted({shot.sample.labels[label] for shot in found})
    return [[shot.portrait for shot in found if shot.sample.labels[label] == value] for value in values]


def calibration_of(encoder: Encoder) -> Calibration:
    london, orl, congress, lfw = (
        Pairs.of(encoder, people_of(collection))
        for collection in (
            shots("london", "calibration", view="front"),
            shots("orl", *DEVELOPMENT),  # at every pose, which is harder than a passport allows
            shots("us_congress", *DEVELOPMENT),
            lfw_shots("calibration"),
        )
    )
    return Calibration.fit([pairs.different for pairs in (london, orl, congress, lfw)])


def crowding_of(network: Encoder) -> tuple[float, ...]:
    """Predicts from a template how near its impostors lie, among FairFace's evenly mixed groups.

    The calibration's own people are the usual case. Eigenfaces need none: they are made blind to the groups.
    """
    faces = archive(network)[0]
    mixed = np.array(
        [f.template for f in faces if f.family == "fairface" and f.sample.split == "train"], float
    )
    usual = np.array(
        [f.template for f in faces if f.family != "fairface" and f.sample.split == "calibration"]
    )
    nearness = -np.log(np.sort(cross_distances(mixed, mixed))[:, _CROWD_RANKS].mean(axis=1))
    weights = Ridge(_CROWD_PENALTY * len(mixed)).fit(mixed, nearness).coef_
    return tuple(np.round([*weights, -np.median(usual @ weights)], 5).tolist())


def main() -> None:
    trainers = {"eigenface": default_basis, "eigenface-classic": classic_basis}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*trainers, "resnet"])
    parser.add_argument("--calibrate-only", action="store_true", help="keep the bases and their fingerprints")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name == "resnet":
            network = load_encoder(name, dlib_peer.model_dir())
            calibration = msgspec.structs.replace(calibration_of(network), crowding=crowding_of(network))
            resnet.CALIBRATION_FILE.write_bytes(msgspec.json.encode(calibration))
            continue
        if arguments.calibrate_only:
            basis = Basis.from_bytes(SHIPPED_BASES[name].read_bytes())
        else:
            basis = trainers[name]()
        # A mean face is a picture made of the sets' photos, so it is not shipped.
        basis = replace(basis, mean=np.empty(0, np.float32), calibration=calibration_of(basis))
        SHIPPED_BASES[name].write_bytes(basis.export())


if __name__ == "__main__":
    main()
