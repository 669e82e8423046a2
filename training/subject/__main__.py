"""Members learn from the training people; their weights and errors, from the calibration people."""

import argparse
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from passframe.common.arrays import Floats
from passframe.services.analyzer.checks.subject.ensemble import Ensemble, Fusions
from passframe.services.analyzer.checks.subject.pose_prior import PRIORS_FILE, pose_priors
from passframe.services.analyzer.checks.subject.readers import Boost, Probe
from passframe.services.analyzer.fusion import Fusion, Vote
from training.fusion import fuse_classifiers, fuse_measures, fused
from training.subject.cases import CALIBRATION, cases, without_landmarks
from training.subject.learning import fit, fit_probe
from training.subject.priors import fit_prior
from training.subject.tables import ENSEMBLES, POSE, Collector, Table

_TEAM = 3  # members at most: on the calibration people a fourth cut no error by as much as 1 %
# Of the error: what a boosted member must save, since it shares no work with others.
_BOOSTED_HANDICAP = 0.015
_NEAR_FRONTAL = 20  # degrees: an angle this large counts half, since only small ones are close calls
_MTFL_SMILES = 0.4  # their share of a full weight: one in six disagrees with every classifier tried


def importance(ensemble: Ensemble[Any], table: Table) -> Floats:
    """Large sets do not drown small ones, and two classes count equally. An unknown truth counts nothing."""
    truth, known = np.nan_to_num(table.truth), np.isfinite(table.truth)
    classes = truth if ensemble.levels else np.zeros(len(truth))
    groups = np.column_stack([table.dataset, table.synthesised, classes])
    _, group, sizes = np.unique(groups, axis=0, return_inverse=True, return_counts=True)
    weights: Floats = known * sizes[group] ** -0.3 / (1 + (truth / _NEAR_FRONTAL) ** 2)
    if ensemble.name == "smile":
        weights[table.dataset == "lfw_mtfl"] *= _MTFL_SMILES
    for kind in np.unique(classes):
        weights[classes == kind] /= weights[classes == kind].sum()
    return weights


def group_differences(ensemble: Ensemble[Any], table: Table, features: Floats) -> Floats:
    """How each group's mean features differ from all adults', on FairFace's photos without the fault.

    Women, men and children do pose differently in snapshots, so for pose only ethnic groups are compared.
    """
    faultless = ~table.synthesised & (np.nan_to_num(table.truth) == 0)
    adults = faultless & (table.ethnicity != "")
    groups = [adults & (table.ethnicity == name) for name in np.unique(table.ethnicity[adults])]
    if ensemble not in POSE:
        groups += [adults & (table.sex == "F"), faultless & table.child]
    return np.array([features[group].mean(axis=0) - features[adults].mean(axis=0) for group in groups])


def train_probe(ensemble: Ensemble[Any], probe: Probe[Any], table: Table, features: Floats) -> Floats:
    """A turn made from an unknown angle teaches only a change, so it is moved onto the mean frontal face."""
    blind_to = group_differences(ensemble, table, features)
    known, origin = np.isfinite(table.truth), table.origin
    relative = known & ~known[origin]
    features[relative] += features[table.truth == 0].mean(axis=0) - features[origin[relative]]
    return fit_probe(probe, features[known], table.truth[known], importance(ensemble, table)[known], blind_to)


def train_members(ensemble: Ensemble[Any], table: Table) -> None:
    learned, known = {}, table.known
    for name, member in ensemble.members.items():
        if isinstance(member, Probe):
            learned[f"{name}/weights"] = train_probe(ensemble, member, table, table.sights[name])
        else:
            learned |= fit(member, known.sights[name], known.truth, importance(ensemble, known), f"{name}/")
    np.savez_compressed(ensemble.parameters_file, **learned)


def best_team(ensemble: Ensemble[Any], table: Table) -> Fusion:
    readings, weights = table.readings(ensemble), importance(ensemble, table)

    def fuse(team: tuple[str, ...]) -> Fusion:
        chosen = {name: readings[name] for name in team}
        if ensemble.levels:
            return fuse_classifiers(chosen, table.truth, ensemble.levels, weights)
        return fuse_measures(chosen, table.truth, weights)

    def cost(fusion: Fusion) -> float:
        boosted = sum(isinstance(ensemble.members[name], Boost) for name in fusion.votes)
        return fusion.error * (1 + _BOOSTED_HANDICAP * boosted)

    return min(map(fuse, combinations(readings, min(_TEAM, len(readings)))), key=cost)


def in_studio(ensemble: Ensemble[Any], table: Table, team: Fusion) -> Floats:
    """The team's estimates on studio portraits without the fault, where the truth is surest."""
    rows = (table.truth == 0) & ~table.synthesised & (table.dataset == "london")
    return fused(team, table.readings(ensemble))[rows]


def save_fusions(ensemble: Ensemble[Any], training: Table, table: Table, blind: Table) -> Fusion:
    """The error is the spread on faultless studio portraits, and a quantity's zero is their mean.

    Pixels alone miss faults more often than they invent them, so their error counts every photo.
    """
    team = best_team(ensemble, table)
    unseen = in_studio(ensemble, table, team)
    # The calibration people alone are too few to fix a zero.
    zero = 0 if ensemble.levels else float(np.append(in_studio(ensemble, training, team), unseen).mean())
    votes = {name: Vote(vote.gain, vote.offset - zero, vote.weight) for name, vote in team.votes.items()}
    usual = Fusion(votes, float(unseen.std()))
    _save(ensemble.fusions_file, Fusions(usual, best_team(ensemble, blind) if blind.sights else None))
    return usual


def _save(file: Path, content: object) -> None:
    file.write_bytes(msgspec.json.format(msgspec.json.encode(content)) + b"\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the ensembles to train; all of them by default")
    names = parser.parse_args().names
    chosen = [ensemble for ensemble in ENSEMBLES if not names or ensemble.name in names]
    training, calibration, blind = Collector(chosen), Collector(chosen), Collector(chosen)
    rng = np.random.default_rng(0)
    for case in cases("train"):
        training.add(case)
    for case in cases(*CALIBRATION):
        calibration.add(case)
        blind.add(replace(case, sitter=without_landmarks(case.sitter, rng)))
    for ensemble in chosen:
        train_members(ensemble, table := training.table(ensemble))
        unseen = calibration.table(ensemble)
        team = save_fusions(ensemble, table.known, unseen.known, blind.table(ensemble).known)
        weights = (f"{name} {vote.weight:.2f}" for name, vote in team.votes.items())
        print(f"{ensemble.name}: error {team.error:.3f};", *weights, flush=True)
        if ensemble in POSE:
            priors = pose_priors()
            priors[ensemble.name] = fit_prior(unseen, fused(team, unseen.readings(ensemble)))
            _save(PRIORS_FILE, priors)


if __name__ == "__main__":
    main()
