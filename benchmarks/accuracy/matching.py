"""Rank-1 on same-day photos, false match rates, LFW and the gender classifier."""

import argparse
from collections.abc import Iterable
from functools import cache

import numpy as np

from benchmarks import dlib_peer
from benchmarks.accuracy.searches import Searches, template
from passframe.common.arrays import Floats
from passframe.common.photo import decode
from passframe.services.matcher.encoders import Encoder, load_encoder
from passframe.services.matcher.encoders.calibrating import Pairs
from passframe.services.matcher.gender import partition_of
from passframe.services.matcher.portrait import Portrait
from training.datasets import DATA, Sample, samples
from training.encoders import PASSPORT_YAW
from training.portraits import Shot, lfw_shots, people_of, shot_of, shots


@cache
def encoders() -> list[Encoder]:
    names = "eigenface-classic", "eigenface", "resnet"
    return [load_encoder(name, dlib_peer.model_dir()) for name in names]


def row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{100 * c:.1f} %" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )


def heading(*cells: object) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


@cache
def eyes_only(portrait: Portrait) -> Portrait:
    return Portrait(portrait.jpeg, None)


def rank_one() -> None:
    crowd, london = people_of(shots("us_congress")), shots("london", view="front")
    sets = {"ORL": shots("orl"), "ORL, test people": shots("orl", "test"), "London": london}
    heading("Rank-1", "People", "Searches", *(encoder.name for encoder in encoders()))
    for name, found in sets.items():
        runs = [Searches.run(encoder, people_of(found), crowd) for encoder in encoders()]
        row(name, len(people_of(found)), len(runs[0].own), *(run.found_within(1) for run in runs))
    for name in ("ORL", "London"):
        runs = [Searches.run(encoder, people_of(sets[name]), crowd, eyes_only) for encoder in encoders()]
        size = len(people_of(sets[name])), len(runs[0].own)
        row(f"{name}, probes without a mesh", *size, *(run.found_within(1) for run in runs))


def false_match_rates() -> None:
    rates = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6)
    sets = {
        "London, ORL, us_congress": shots("london", "development", view="front")
        + shots("orl", "test", max_yaw=PASSPORT_YAW)
        + shots("us_congress", "test"),
        "LFW": shots("lfw_pairs", "test"),
    }
    heading("Encoder", "Set", "Pairs", *(f"{rate:.0e}" for rate in rates))
    for encoder in encoders():
        for name, found in sets.items():
            strangers = Pairs.of(encoder, people_of(found)).different
            nearest = np.sort(strangers)[: len(strangers) // 10]
            estimates = np.array([encoder.calibration.false_match_rate(distance) for distance in nearest])
            counts = [f"{(estimates <= rate).sum():,} ({rate * len(strangers):,.1f})" for rate in rates]
            row(encoder.name, name, f"{len(strangers):,}", *counts)


def lfw() -> None:
    """dlib finds and aligns each face. Its network runs on ONNX Runtime, which the tests hold equal to it."""
    network = encoders()[-1]
    ours = {
        sample: template(network, shot.portrait) if (shot := shot_of(sample)) else np.full(128, np.inf)
        for sample in samples("lfw_pairs")
    }
    theirs = {sample: network.embed(dlib_peer.chip(decode(sample.read())[1].pixels)) for sample in ours}
    heading("LFW, folds 1 to 5", "Accuracy")
    row("resnet", _fold_accuracy(ours))
    row("dlib", _fold_accuracy(theirs))


def _fold_accuracy(templates: dict[Sample, Floats]) -> str:
    """Each fold is judged by the threshold that is best on the other four. No face means "different"."""
    named = {sample.path.stem: values for sample, values in templates.items()}
    lines = [line.split() for line in (DATA / "lfw_pairs" / "pairs.txt").read_text().splitlines()[1:]]
    same = np.array([len(line) == 3 for line in lines])
    pairs = [(line[0], line[1], line[0] if len(line) == 3 else line[2], line[-1]) for line in lines]
    found = np.array([np.linalg.norm(named[f"{a}_{i:0>4}"] - named[f"{b}_{j:0>4}"]) for a, i, b, j in pairs])
    right = ((found <= found[:, None]) == same).reshape(len(found), -1, 600).sum(axis=2)  # threshold, fold
    best = (right.sum(axis=1, keepdims=True) - right).argmax(axis=0)
    return f"{100 * right[best, np.arange(len(best))].sum() / len(found):.2f} %"


def gender_test_sets() -> dict[str, list[Shot]]:
    return {
        "London": shots("london", "development", view="front"),
        "us_congress": shots("us_congress", "test"),
        "LFW, frontal": [shot for shot in lfw_shots("test", max_yaw=PASSPORT_YAW) if shot.male is not None],
    }


def gender() -> None:
    def accuracy(found: Iterable[Shot]) -> str:
        right = [partition_of(shot.portrait) == shot.male for shot in found]
        return f"{100 * np.mean(right):.1f} % of {len(right)}"

    sets = gender_test_sets()
    sets["Together"] = [shot for found in sets.values() for shot in found]
    heading("Gender", "Women", "Men", "All")
    for name, found in sets.items():
        row(
            name, *(accuracy(s for s in found if s.male in kept) for kept in ([False], [True], [False, True]))
        )


def main() -> None:
    tables = {table.__name__: table for table in (rank_one, false_match_rates, gender, lfw)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(tables), help=", ".join(tables))
    for name in parser.parse_args().tables:
        tables[name]()


if __name__ == "__main__":
    main()
