"""A shortlist from the float32 templates as they stream by, for a process that searches only a few times."""

import numpy as np

from passframe.common.arrays import Floats
from passframe.services.matcher.scan import Integers

_EPSILON = float(np.finfo(np.float32).eps)
_FLOOR = np.float32(1e-27)  # for squares that underflow
_CANDIDATE = np.dtype([("row", "u4"), ("person", "u4"), ("lower", "f4"), ("upper", "f4")])


class OnePass:
    """|x - q|² is taken as |x|² + |q|² - 2 x·q, which a matrix product gives, with room for its rounding."""

    def __init__(self, probes: Floats, top: int, left_out: Integers) -> None:
        """Probe p never finds the person left_out[p]."""
        self._probes, self._top, self._left_out = probes.astype(np.float32), top, left_out
        self._squares = np.einsum("ij,ij->i", self._probes, self._probes)[:, None]
        self._slack = np.float32(2 * (probes.shape[1] + 8) * _EPSILON)  # twice the worst case of any sum
        self._reach = np.full((len(probes), 1), np.inf, np.float32)  # squared, of `top` different people
        self._found = [np.zeros(0, _CANDIDATE)] * len(probes)

    def add(self, rows: Integers, people: Integers, templates: Floats) -> None:
        both = self._squares + np.einsum("ij,ij->i", templates, templates)
        squares = both - 2 * (self._probes @ templates.T)
        slack = self._slack * both + _FLOOR
        near = squares - slack <= self._reach
        for probe in np.flatnonzero(near.any(axis=1)).tolist():
            at = np.flatnonzero(near[probe] & (people != self._left_out[probe]))
            new = np.empty(len(at), _CANDIDATE)
            new["row"], new["person"] = rows[at], people[at]
            new["lower"] = squares[probe, at] - slack[probe, at]
            new["upper"] = squares[probe, at] + slack[probe, at]
            self._found[probe] = np.concatenate([self._found[probe], new])
            if len(self._found[probe]) > 2 * self._top:
                self._prune(probe)

    def shortlists(self) -> list[Integers]:
        """For each probe, rows that include the nearest photo of each of its `top` nearest people."""
        return [found["row"] for found in self._found]

    def _prune(self, probe: int) -> None:
        found = self._found[probe]
        order = np.argsort(found["upper"])
        firsts = np.sort(np.unique(found["person"][order], return_index=True)[1])
        if len(firsts) >= self._top:
            self._reach[probe] = found["upper"][order[firsts[self._top - 1]]]
            self._found[probe] = found[found["lower"] <= self._reach[probe]]
