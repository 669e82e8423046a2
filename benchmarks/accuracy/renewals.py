"""The figures and the DET curve of docs/accuracy.md: renewals and strangers, in galleries of real size."""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from sklearn.mixture import GaussianMixture

from benchmarks.accuracy.matching import heading, row
from passframe.common.arrays import Floats
from passframe.evaluation.det import det_curve
from passframe.evaluation.rates import Rate
from passframe.services.matcher.calibration import Calibration
from passframe.services.matcher.distance import cross_distances
from passframe.services.matcher.encoders import Encoder, load_encoder
from passframe.services.matcher.requests import DEFAULT_FALSE_ALARM_RATE, DEFAULT_REVIEW_RATE, Search
from passframe.services.matcher.results import Decision
from training.archive import Face, MemoryGallery, archive
from training.datasets import ROOT
from training.thresholds import galleries, searches

ENCODERS = ("resnet", "eigenface")
_AT_ONCE = 50
_SMALL_SIZES = (10, 100, 1000)
_SMALL_SEARCHES = 3000
_GROUP_SEARCHES = 600
_RESCAN_NOISE = 0.05  # of a template's length: about what saving a photo again moves it by
_MILLION_STRANGERS = 1000
_TICKS = (0.3, 1, 3, 10, 30)  # per cent


@dataclass(frozen=True)
class Outcome:
    """Of one search. For a renewal it is about the person's own record; for a stranger, about the nearest."""

    face: Face
    first: bool
    decision: Decision
    alarms: float


def outcomes(
    encoder: Encoder, gallery: MemoryGallery, probes: Sequence[Face], mated: bool, search: Search
) -> list[Outcome]:
    results = []
    for start in range(0, len(probes), _AT_ONCE):
        batch = probes[start : start + _AT_ONCE]
        templates = np.array([face.template for face in batch])
        left_out = () if mated else [face.person for face in batch]
        for face, (found, rule) in zip(
            batch, searches(encoder, gallery, templates, left_out, search), strict=True
        ):
            listed = [each for each in found[: search.top] if not mated or each.id == face.person]
            if not listed:
                results.append(Outcome(face, False, Decision.NO_MATCH, np.inf))
                continue
            distance = listed[0].distance
            results.append(Outcome(face, listed[0] is found[0], rule.decide(distance), rule.alarms(distance)))
    return results


def renewals_of(encoder: Encoder) -> list[Face]:
    return [face for face in archive(encoder)[1] if face.sample.dataset == "congress_pairs"]


def strangers_of(encoder: Encoder) -> list[Face]:
    """People whom nothing was fitted on. A photo that carries a warning is always held, so it is left out."""
    unseen = (face for face in archive(encoder)[0] if face.sample.split in ("test", "development"))
    return [face for face in unseen if face.family != "fairface" and not face.warned]


def in_whole(
    encoder: Encoder, members: Sequence[Face], search: Search
) -> tuple[list[Outcome], list[Outcome]]:
    gallery = MemoryGallery.of(members)
    return (
        outcomes(encoder, gallery, renewals_of(encoder), True, search),
        outcomes(encoder, gallery, strangers_of(encoder), False, search),
    )


def in_samples(encoder: Encoder, size: int) -> tuple[list[Outcome], list[Outcome]]:
    """In random galleries. A renewal's earlier photo takes the place of one member."""
    enrolled, renewals, strangers = archive(encoder)[0], [], []
    by_person = {face.person: face for face in enrolled}
    for members, probes in galleries(enrolled, strangers_of(encoder), size, _SMALL_SEARCHES, seed=1):
        strangers += outcomes(encoder, MemoryGallery.of(members), probes, False, Search())
    for members, probes in galleries(enrolled, renewals_of(encoder), size, 1, seed=2):
        for face in probes:
            others = [member for member in members if member.person != face.person][: size - 1]
            renewals += outcomes(
                encoder, MemoryGallery.of([by_person[face.person], *others]), [face], True, Search()
            )
    return renewals, strangers


def with_duplicates(encoder: Encoder) -> list[Face]:
    """A fifth more ids: LFW's later photos, and for the rest, simulated rescans of FairFace's."""
    enrolled, later = archive(encoder)
    searching = {face.person for face in strangers_of(encoder)}
    again = [face for face in later if face.family == "lfw" and face.person not in searching]
    random = np.random.default_rng(0)
    fairface = [face for face in enrolled if face.family == "fairface"]
    for row_number in random.choice(len(fairface), len(enrolled) // 4 - len(again), replace=False):
        template = fairface[row_number].template
        noise = random.standard_normal(len(template), np.float32) * _RESCAN_NOISE / np.sqrt(len(template))
        again.append(replace(fairface[row_number], template=(template + noise).astype(np.float32)))
    return enrolled + [replace(face, person=f"again/{number}") for number, face in enumerate(again)]


def report(name: str, gallery: str, renewals: list[Outcome], strangers: list[Outcome]) -> None:
    row(
        name,
        gallery,
        Rate.of(each.first for each in renewals),
        Rate.of(each.decision is Decision.NO_MATCH for each in renewals),
        Rate.of(each.decision is Decision.MATCH for each in renewals),
        Rate.of(each.decision is not Decision.NO_MATCH for each in strangers),
        Rate.of(each.decision is Decision.MATCH for each in strangers),
    )


def report_heading() -> None:
    heading("Encoder", "Gallery", "Renewals first", "Missed", "`match`", "Strangers held", "`match`")


def sizes() -> None:
    report_heading()
    for encoder in map(load_encoder, ENCODERS):
        enrolled = archive(encoder)[0]
        report(encoder.name, f"{len(enrolled):,}", *in_whole(encoder, enrolled, Search()))
        for size in _SMALL_SIZES:
            report(encoder.name, f"{size:,}", *in_samples(encoder, size))
        members = with_duplicates(encoder)
        report(encoder.name, f"{len(members):,}, a fifth duplicates", *in_whole(encoder, members, Search()))


def own_model() -> None:
    """Each shipped encoder as if it were a user's: with no calibration, and no thresholds of its own."""
    report_heading()
    for encoder in map(load_encoder, ENCODERS):
        unknown = SimpleNamespace(name="unknown", calibration=Calibration())
        for note, members in (("", archive(encoder)[0]), (", a fifth duplicates", with_duplicates(encoder))):
            gallery = MemoryGallery.of(members)
            renewals = outcomes(unknown, gallery, renewals_of(encoder), True, Search())
            strangers = outcomes(unknown, gallery, strangers_of(encoder), False, Search())
            report(f"{encoder.name}, as a user's own", f"{len(members):,}{note}", renewals, strangers)


def groups() -> None:
    """Strangers by where their photos come from, and at other review rates."""
    rates = (0.01, DEFAULT_REVIEW_RATE, 0.1)
    heading("Encoder", "Strangers", *(f"Held at a review rate of {rate}" for rate in rates))
    for encoder in map(load_encoder, ENCODERS):
        runs = [in_whole(encoder, archive(encoder)[0], Search(review_rate=rate))[1] for rate in rates]
        for family in ("lfw", "congress", "london"):
            held = (
                [e.decision is not Decision.NO_MATCH for e in run if e.face.family == family] for run in runs
            )
            row(encoder.name, family, *map(Rate.of, held))


def ethnic_groups() -> None:
    """Young adults of one FairFace group at a time. Some recur, so each share overstates the errors."""
    heading("Encoder", "Group", "Held among 10", "Held among 50", "`verify A B` says `match`")
    for encoder in map(load_encoder, ENCODERS):
        by_group = defaultdict(list)
        for face in archive(encoder)[0]:
            if face.family == "fairface" and face.sample.labels["age"] in ("20-29", "30-39"):
                by_group[face.sample.labels["ethnicity"]].append(face)
        for group, faces in sorted(by_group.items()):
            held = [_held_among(encoder, faces, size) for size in (10, 50)]
            templates = np.array([face.template for face in faces])
            stretches = np.array(list(map(encoder.calibration.stretch, templates)))
            stretched = cross_distances(templates, templates) * np.sqrt(np.outer(stretches, stretches))
            pairs = stretched[np.triu_indices(len(faces), 1)]
            matched = np.mean(pairs <= encoder.calibration.distance_at(DEFAULT_FALSE_ALARM_RATE))
            row(encoder.name, group, *held, float(matched))


def _held_among(encoder: Encoder, faces: list[Face], size: int) -> float:
    runs = [
        outcomes(encoder, MemoryGallery.of(members), probes, False, Search())
        for members, probes in galleries(faces, faces, size, _GROUP_SEARCHES, seed=3)
    ]
    return float(np.mean([each.decision is not Decision.NO_MATCH for run in runs for each in run]))


def million() -> None:
    """The real gallery, filled up from a mixture that was fitted to it. The strangers are drawn too."""
    encoder = load_encoder("resnet")
    enrolled = archive(encoder)[0]
    real = np.array([face.template for face in enrolled])
    mixture = GaussianMixture(16, reg_covar=1e-7, max_iter=20, tol=0.1, random_state=0).fit(
        real.astype(float)
    )
    random = np.random.default_rng(0)

    def drawn(count: int) -> Floats:
        parts = zip(
            random.multinomial(count, mixture.weights_), mixture.means_, mixture.covariances_, strict=True
        )
        rows = [
            random.multivariate_normal(mean, spread, size).astype(np.float32) for size, mean, spread in parts
        ]
        return np.concatenate(rows)

    extra = 10**6 - len(enrolled)
    ids = [face.person for face in enrolled] + list(map(str, range(extra)))
    gallery = MemoryGallery(ids, np.concatenate([real, drawn(extra)]))
    strangers = [replace(enrolled[0], person="", template=template) for template in drawn(_MILLION_STRANGERS)]
    report_heading()
    report(
        encoder.name,
        "1,000,000, simulated",
        outcomes(encoder, gallery, renewals_of(encoder), True, Search()),
        outcomes(encoder, gallery, strangers, False, Search()),
    )


def det(path: Path = ROOT / "docs" / "images" / "renewals-det.png") -> None:
    figure = Figure(figsize=(5.6, 4), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="Strangers held, %", ylabel="Renewals missed, %")
    for encoder in map(load_encoder, ENCODERS):
        runs = in_whole(encoder, archive(encoder)[0], Search())
        held, missed = det_curve(*([-each.alarms for each in run] for run in runs))
        [line] = axes.step(100 * held, 100 * missed, label=encoder.name)
        cleared = [100 * np.mean([each.decision is Decision.NO_MATCH for each in run]) for run in runs]
        axes.plot(100 - cleared[1], cleared[0], "o", color=line.get_color())
    axes.set(xlim=(_TICKS[0], _TICKS[-1]), ylim=(0, 40), title="Dots mark the default review rate")
    axes.set_xticks(_TICKS, list(map(str, _TICKS)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)


def main() -> None:
    tables = {table.__name__: table for table in (sizes, own_model, groups, ethnic_groups, million, det)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(tables), help=", ".join(tables))
    for name in parser.parse_args().tables:
        tables[name]()


if __name__ == "__main__":
    main()
