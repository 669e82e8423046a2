"""Fits each kind of member."""

from typing import Any

import numpy as np
from scipy.linalg import orth
from sklearn.linear_model import LogisticRegression, Ridge

from passframe.common.arrays import Floats
from passframe.services.analyzer.checks.subject.readers import (
    Boost,
    Eigen,
    Folded,
    Network,
    Probe,
    Reader,
    folded,
    unit_rows,
)
from training.boosting import boost

_ROUNDS, _CANDIDATES = 120, 3000
_FRONTAL, _TURNED = 4, 8  # degrees: boosted classifiers learn from the clear cases on each side
_COMPONENTS = 12
_ROOM = 100  # features: a probe with fewer has no directions to spare


def fit(member: Reader[Any], sights: Floats, truth: Floats, weights: Floats, prefix: str) -> dict[str, Any]:
    """The arrays that `member.model` needs, for all but a probe. `truth` holds angles, or 0 and 1."""
    match member:
        case Network():
            from training.subject.network import train_network  # only this member needs PyTorch

            learned = train_network(sights, truth, weights, member.strides)
            return {prefix + name: array for name, array in learned.items()}
        case Eigen():
            rows = unit_rows(sights[truth == 0])
            return {f"{prefix}basis": np.linalg.eigh(rows.T @ rows)[1][:, -_COMPONENTS:]}
        case Boost() if _two_classes(truth):
            return boost(sights, truth, member.pool, _ROUNDS, weights=weights, candidates=_CANDIDATES).arrays(
                prefix
            )
        case Folded():
            turned = _against_frontal(member, folded(sights), np.abs(truth), f"{prefix}folded/")
            return turned | _against_frontal(member, sights, truth, prefix)
        case Boost():
            return _against_frontal(member, sights, member.sign * truth, prefix)
    return {}


def _against_frontal(member: Boost[Any], patches: Floats, angles: Floats, prefix: str) -> dict[str, Any]:
    clear = (np.abs(angles) <= _FRONTAL) | (angles >= _TURNED)
    turned = angles[clear] >= _TURNED
    return boost(patches[clear], turned, member.pool, _ROUNDS, candidates=_CANDIDATES).arrays(prefix)


def fit_probe(
    member: Probe[Any], features: Floats, truth: Floats, weights: Floats, blind_to: Floats
) -> Floats:
    """Ridge or logistic regression: the constant, then a weight for each feature.

    The probe reads nothing along the rows of `blind_to`, which are differences between groups of people.
    """
    share = (weights / weights.sum()).astype(np.float32)
    rows = features.astype(np.float32)
    mean = share @ rows
    rows -= mean
    spread = np.sqrt(np.einsum("n,nf,nf->f", share, rows, rows))
    # Features that hardly vary must not be blown up to the size of the rest.
    penalised = len(spread) - member.free
    spread[:penalised] = (spread[:penalised] + spread[:penalised].mean()) / 2
    spread[penalised:] /= np.sqrt(penalised)
    rows /= spread
    if penalised >= _ROOM:
        directions = orth((blind_to / spread).T, rcond=1e-3).astype(np.float32)
        rows -= rows @ directions @ directions.T
    if _two_classes(truth):
        model = LogisticRegression(C=1 / member.penalty, max_iter=200, tol=1e-3)
    else:
        model = Ridge(member.penalty, copy_X=False)
    model.fit(rows, truth.astype(np.float32), sample_weight=share)
    slopes = model.coef_.ravel() / spread
    return np.append(model.intercept_ - mean @ slopes, slopes).astype(np.float32)


def _two_classes(truth: Floats) -> bool:
    return bool(np.isin(truth, (0, 1)).all())
