"""Rebuilds services/analyzer/checks/coverings/data. It takes about 20 minutes of one core."""

import msgspec
import numpy as np
import torch

from passframe.services.analyzer.checks.coverings.evidence import DATA, FUSIONS_FILE
from passframe.services.analyzer.checks.coverings.regions import EYES, FACE, HEAD, Region
from training.coverings.network import train
from training.coverings.photos import DATASETS, Seen, detected, known_in, painted
from training.coverings.probes import train_probes
from training.coverings.scales import fit_scales
from training.limits import write_limits

_ROUNDS = {EYES: 15, HEAD: 12, FACE: 9}
# Of the networks, only the face's learns from these. The probes all do.
_FACE_ONLY = ("fairface", "congress_pairs", "generated")


def write_network(region: Region, photos: list[Seen]) -> None:
    own = [photo for photo in photos if region is FACE or photo.sample.dataset not in _FACE_ONLY]
    network = train(region, known_in(region, own), _ROUNDS[region])
    np.savez_compressed(DATA / f"{region.name}.npz", **network.export())


def write_probes(photos: list[Seen]) -> None:
    np.savez_compressed(DATA / "probes.npz", **train_probes(photos))


def write_scales(photos: list[Seen]) -> None:
    fusions, limits = fit_scales(photos)
    FUSIONS_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(fusions)) + b"\n")
    write_limits(limits)


def main() -> None:
    torch.set_num_threads(1)  # the sums, and so the weights, depend on the count
    photos = [photo for dataset in DATASETS for photo in detected(dataset, "train")]
    for region in _ROUNDS:
        write_network(region, photos)
    write_probes([*photos, *painted(photos, 200, seed=1)])
    photos = [photo for dataset in DATASETS for photo in detected(dataset, "calibration")]
    write_scales([*photos, *painted(photos, 100, seed=2)])


if __name__ == "__main__":
    main()
