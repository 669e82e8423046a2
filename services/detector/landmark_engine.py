"""Finds every face with the networks. An easy photo costs one pass; a hard one gets a wider search."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np

from passframe.common.face import Eyes
from passframe.common.geometry import Box, Point, Transform
from passframe.common.model_files import Model, read_model
from passframe.common.view import View
from passframe.services.detector.face_finder import (
    MIN_CONFIDENCE,
    FaceFinder,
    Proposal,
    far_finder,
    near_finder,
)
from passframe.services.detector.landmarker import Landmarker, MeshFit, eye_centres, outline_of
from passframe.services.detector.sighting import Sighting, box_from_eyes

# Mesh logits on London and LFW: upright faces 12 to 34; the same faces upside down, below 14.
_SURE_LOGIT = 15.0
# The far network rates 99 % of upright LFW faces above 0.55, and most turned ones below.
_SURE_CONFIDENCE = 0.55
# A face needs this much from the two networks together: see `_Candidate.evidence`.
_MIN_EVIDENCE = 12.0
_MIN_EVIDENCE_OF_OTHERS = 16.0
# The mesh doubts a face in profile. With nothing better, the near network alone may vouch for one: it
# rates FairFace's profiles 0.62 to 0.89, and 33 faceless pictures (a cat and a dog too) 0.59 at most.
_LONE_CONFIDENCE = 0.61
_WINDOWS = (160, 224, 352, 576)  # the far network's input, along the photo's long side
# The far network is blind to a small face in a corner of its input, so the first pass sees the photo in a
# square of at least this many short sides.
_CORNER_ROOM = 1.28
# It rates some of London's quarter-size faces as low as this. The near network looks closer at such a hint.
_HINT_CONFIDENCE = 0.08
_HINT_SPAN = 3  # hinted sizes across that closer look
_MAX_HINTS = 4  # the strongest, the main face among them
_SMALLEST_FACE = 17  # pixels of that input, down to which it finds London's faces
_SECOND_FACE_SHARE = 0.25  # of the main face's size, down to which others are sought
_MAX_FITS = 4  # a small face's proposal can be 45° out, and a fit wins back about 20°
_MAX_PROPOSALS = 8  # from one pass, the largest first: a crowd must not take unbounded time


@dataclass(frozen=True, eq=False)
class _Candidate:
    outline: Proposal
    mesh: MeshFit
    confidence: float

    @property
    def evidence(self) -> float:
        """The mesh's logit, capped so that it cannot vouch alone, plus the proposal's confidence."""
        return min(self.mesh.logit, 20.0) + 20 * (self.confidence - 0.5)

    @property
    def belief(self) -> float:
        """From 0 to 1, and a half at the least evidence that counts as a clear face."""
        return 1 / (1 + math.exp((_MIN_EVIDENCE - max(self.evidence, -20)) / 4))

    @property
    def sure(self) -> bool:
        return self.mesh.logit >= _SURE_LOGIT and self.confidence >= _SURE_CONFIDENCE


class LandmarkEngine:
    def __init__(self, model_dir: Path | None) -> None:
        self._model_dir = model_dir
        self._far = lru_cache(maxsize=8)(partial(far_finder, read_model(Model.FAR_FACES, model_dir)))
        self._landmarker = Landmarker(read_model(Model.MESH, model_dir), read_model(Model.IRIS, model_dir))

    @cached_property
    def _near(self) -> FaceFinder:
        return near_finder(read_model(Model.NEAR_FACES, self._model_dir))

    def warm(self) -> None:
        """Start the iris network, which a picture with no face never reaches."""
        blank = View(np.zeros((64, 64, 3), np.uint8), Transform())
        self._landmarker.complete(blank, self._fit(blank, Proposal(Point(32, 32), 40, 0, 1)).mesh.landmarks)

    def find(self, view: View, photo: Box, marked: Eyes | None = None) -> Sighting | None:
        found, doubted = self._search(view, photo)
        main = self._fit_marked(view, marked) if marked else _main_face(found)
        if main is None and doubted and doubted.confidence >= _LONE_CONFIDENCE:
            main = self._fit(view, doubted)
        if main is None:
            return None
        others = tuple(
            Box.around(other.mesh.points[:, :2])
            for other in found
            if other.evidence >= _MIN_EVIDENCE_OF_OTHERS and not other.outline.overlaps(main.outline)
        )
        if marked and main.mesh.logit <= 0:  # a mesh fitted to no face would be fiction
            return Sighting(marked, box_from_eyes(marked), 0.0, None, others)
        return _sighting(main.mesh, main.belief, others)

    def refine(self, view: View, sighting: Sighting) -> Sighting:
        if sighting.landmarks is None:
            return sighting
        mesh = self._fit(view, outline_of(sighting.landmarks.mesh)).mesh
        return _sighting(mesh, sighting.confidence, sighting.others)

    def study_eyes(self, view: View, sighting: Sighting) -> Sighting:
        if sighting.landmarks is None:
            return sighting
        landmarks = self._landmarker.complete(view, sighting.landmarks)
        return replace(sighting, eyes=eye_centres(landmarks), landmarks=landmarks)

    def _search(self, view: View, photo: Box) -> tuple[list[_Candidate], Proposal | None]:
        """The confirmed faces, and the best upright proposal. A pass is made only while in doubt."""
        side = max(photo.width, photo.height)
        found: list[_Candidate] = []
        upright: list[Proposal] = []

        def sure() -> bool:
            return (main := _main_face(found)) is not None and main.sure

        def look(finder: FaceFinder, area: Box = photo, turn: float = 0) -> list[Proposal]:
            self._confirm(view, proposals := finder.propose(view, area, turn), found)
            return proposals

        def sweep(finder: FaceFinder, area: Box) -> None:
            hints = finder.propose(view, area, least=_HINT_CONFIDENCE)
            self._confirm(view, [hint for hint in hints if hint.confidence >= MIN_CONFIDENCE], found)
            for hint in hints[:_MAX_HINTS]:
                if not any(known.sure and known.outline.overlaps(hint) for known in found):
                    look(self._near, Box.square(hint.centre, _HINT_SPAN * hint.size))

        square = self._far((_WINDOWS[0],) * 2)
        roomy = Box.square(photo.centre, max(side, _CORNER_ROOM * min(photo.width, photo.height)))
        sweep(square, roomy)
        for area in (photo, Box.square(photo.centre, 1.7 * side)):  # a face may overflow the frame
            if not sure():
                upright += look(self._near, area)
        for turn in (180, 90, -90):
            if not sure():
                look(self._near, turn=turn)
                look(square, turn=turn)
        window = round(_WINDOWS[0] * side / roomy.width)
        while window < min(_WINDOWS[-1], side * view.transform.scale):
            main = _main_face(found)
            needed = _SMALLEST_FACE * side / (_SECOND_FACE_SHARE * main.outline.size) if main else 2 * window
            if needed <= window:
                break
            window = next((larger for larger in _WINDOWS[1:] if larger >= needed), _WINDOWS[-1])
            sweep(self._far(_input_size(photo, window)), photo)
        return found, max(upright, key=lambda proposal: proposal.confidence, default=None)

    def _confirm(self, view: View, proposals: list[Proposal], found: list[_Candidate]) -> None:
        """Keep the best fit for each place where the mesh network agrees that there is a face."""
        for proposal in sorted(proposals, key=lambda p: -p.size)[:_MAX_PROPOSALS]:
            if any(known.sure and _same_face(known.outline, proposal) for known in found):
                continue
            candidate = self._fit(view, proposal)
            rivals = [known for known in found if known.outline.overlaps(candidate.outline)]
            if candidate.evidence >= max([_MIN_EVIDENCE, *(rival.evidence for rival in rivals)]):
                found[:] = [*(known for known in found if known not in rivals), candidate]

    def _fit_marked(self, view: View, marked: Eyes) -> _Candidate:
        """Two marks do not say which way up the face is, so the mesh tries both."""
        fits = (self._fit(view, _around(eyes)) for eyes in (marked, marked.swapped))
        return max(fits, key=lambda fit: fit.mesh.logit)

    def _fit(self, view: View, proposal: Proposal) -> _Candidate:
        """Fit again from the fit's own outline while that differs much from where it started."""
        start = proposal
        for _ in range(_MAX_FITS):
            mesh = self._landmarker.fit_mesh(view, start)
            outline = outline_of(mesh.points)
            if mesh.logit <= 0 or not _off_centre(start, outline):
                break
            start = outline
        return _Candidate(outline, mesh, proposal.confidence)


def _sighting(mesh: MeshFit, confidence: float, others: tuple[Box, ...]) -> Sighting:
    landmarks = mesh.landmarks
    return Sighting(landmarks.mesh_eyes, Box.around(mesh.points[:, :2]), confidence, landmarks, others)


def _main_face(found: list[_Candidate]) -> _Candidate | None:
    return max(
        found, key=lambda face: (face.evidence >= _MIN_EVIDENCE_OF_OTHERS, face.outline.size), default=None
    )


def _same_face(known: Proposal, proposal: Proposal) -> bool:
    return known.overlaps(proposal) and proposal.size < 2 * known.size


def _off_centre(proposal: Proposal, outline: Proposal) -> bool:
    """Outside the spread of 99 % of LFW's proposals, within which a second pass gains nothing."""
    shift = abs(complex(*outline.centre) - complex(*proposal.centre)) / proposal.size
    twist = abs((outline.roll - proposal.roll + 180) % 360 - 180)
    return shift > 0.09 or twist > 8 or not 0.9 < outline.size / proposal.size < 1.18


def _around(eyes: Eyes) -> Proposal:
    box = box_from_eyes(eyes)
    return Proposal(box.centre, box.size, eyes.roll, 1.0)


def _input_size(photo: Box, window: int) -> tuple[int, int]:
    """Three shapes only, since each takes time to prepare and memory to keep."""
    short = 32 * math.ceil(0.75 * window / 32)  # the network's stride is 32
    if min(photo.width, photo.height) > 0.85 * max(photo.width, photo.height):
        return window, window
    return (short, window) if photo.width < photo.height else (window, short)
