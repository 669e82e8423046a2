"""The detector: a photo in; a face, a frame and the pixels that later steps need out."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from passframe.common import records
from passframe.common.arrays import Pixels
from passframe.common.crop import CropOptions, WrittenCrop
from passframe.common.crop_plan import plan_crop
from passframe.common.detection import (
    Detection,
    DetectOptions,
    Engine,
    Photo,
    Scene,
    Source,
    photo_sha256,
)
from passframe.common.export import ExportOptions, WrittenRecord
from passframe.common.face import Eyes, Face, Pose
from passframe.common.geometry import Box
from passframe.common.photo import decode
from passframe.common.record import Inspection
from passframe.common.records import inspection
from passframe.common.stages import stage
from passframe.common.view import View
from passframe.services.detector import exporter
from passframe.services.detector.cascade_engine import CascadeEngine
from passframe.services.detector.cropper import finish_crop, require_croppable, resample
from passframe.services.detector.head import head_of
from passframe.services.detector.landmark_engine import LandmarkEngine
from passframe.services.detector.marked_eyes import check_marked, settled_eyes
from passframe.services.detector.pose import pose_of
from passframe.services.detector.scanned_print import find_print, isolate
from passframe.services.detector.scene import Segmenter, scene_view
from passframe.services.detector.sighting import FaceEngine, Sighting

# Enough for any portrait's face: a 12 MP JPEG decodes at 1:4. A small face is decoded again, finer.
_FIRST_LONG_SIDE = 640
_CLOSEUP_EYE_DISTANCE = 80  # pixels; ICAO asks for 90, and halving must not fall far below it
_CLOSEUP_REACH = Box(-2.05, -2.6, 4.1, 5.6)  # in eye distances: a head with a hat; the token's frame


class Detector:
    """Safe to share between threads. Models load on first use."""

    def __init__(self, model_dir: Path | None = None) -> None:
        self._model_dir = model_dir

    @cached_property
    def _landmarks(self) -> LandmarkEngine:
        return LandmarkEngine(self._model_dir)

    @cached_property
    def _segmenter(self) -> Segmenter:
        return Segmenter(self._model_dir)

    def warm(self) -> None:
        """Load every model that a usual photo needs. Marked eyes take a blank picture through them all."""
        self.detect(np.zeros((160, 120, 3), np.uint8), DetectOptions(eyes=Eyes.marked((45, 70), (75, 70))))
        self._landmarks.warm()

    def detect(self, photo: Photo, options: DetectOptions = DetectOptions()) -> Detection:
        return self._detect(photo, options)[0]

    def crop(self, photo: Photo, options: CropOptions) -> WrittenCrop:
        detection, pixels = self.cut(photo, options)
        with stage("encode"):
            return finish_crop(pixels, detection, options)

    def export(self, photo: Photo, options: ExportOptions) -> WrittenRecord:
        return exporter.export(self.cut, photo, options)

    def inspect(self, record: Photo) -> Inspection:
        return inspection.inspect(record)

    def cut(self, photo: Photo, options: CropOptions) -> tuple[Detection, Pixels]:
        """The crop's pixels, not yet compressed, and the detection that planned them.

        That is the very detection that `detect` gives, so a crop's verdict is the one that `check` foretold.
        """
        detection, view, photo = self._detect(photo, options.detect)
        require_croppable(detection, options)
        view = _at_least(detection.frame.transform.scale, view, photo, detection.source)
        with stage("resample"):
            return detection, resample(view, detection.frame, detection.source)

    def _detect(self, submitted: Photo, options: DetectOptions) -> tuple[Detection, View, Photo]:
        """With the decoded pixels, and the image that they are of: a record's is inside it."""
        with stage("decode"):
            contents = records.read(submitted)
            photo = contents.images[0].image
            digest = photo_sha256(submitted)
            source, view = decode(photo, _FIRST_LONG_SIDE)
        if photo is not submitted:
            source = replace(source, record=contents.format)
        marks = options.eyes
        if marks:
            check_marked(marks, source)
        engine: FaceEngine = self._landmarks if options.engine is Engine.LANDMARKS else CascadeEngine()
        source, view, sighting = _find_face(engine, photo, source, view, options)
        if sighting is None:
            return Detection(source, source.picture, photo_sha256=digest), view, photo
        closeup = _closeup(view, settled_eyes(sighting, marks))
        if not options.face_only:
            with stage("find_face"):
                sighting = engine.study_eyes(view, sighting)
        eyes, landmarks = settled_eyes(sighting, marks), sighting.landmarks
        scene = None if options.face_only else self._scene(view, source, eyes, options.engine)
        pose = pose_of(landmarks.mesh, eyes) if landmarks else Pose(None, None, eyes.roll)
        pose = replace(pose, roll=eyes.moved(source.picture.transform).roll)  # a scan's skew is no tilt
        head = head_of(eyes, pose, landmarks, scene)
        face = Face(sighting.box, eyes, pose, head, sighting.confidence, landmarks, marked=marks is not None)
        frame = plan_crop(face, source, options.crop_to) if options.crop_to else source.picture
        return Detection(source, frame, face, sighting.others, closeup, scene, digest), view, photo

    def _scene(self, view: View, source: Source, eyes: Eyes, engine: Engine) -> Scene:
        with stage("segment"):
            around = scene_view(view, source, eyes)
            return Scene(around, self._segmenter.person(around) if engine is Engine.LANDMARKS else None)


def _find_face(
    engine: FaceEngine, photo: Photo, source: Source, view: View, options: DetectOptions
) -> tuple[Source, View, Sighting | None]:
    """The face, in a view that is fine enough to measure it. On a scanned page, the print as well."""
    with stage("find_face"):
        sighting = engine.find(view, source.box, options.eyes)
    if sighting is None:
        return source, view, None
    finer = _at_least(_CLOSEUP_EYE_DISTANCE / sighting.eyes.distance, view, photo, source)
    if finer is not view:
        sighting = engine.refine(finer, sighting)
    with stage("find_face"):
        # The page's rim is read in the first view, whose halvings the search has already made.
        scanned_print = find_print(view, finer, source, sighting.eyes)
        if scanned_print is None:
            return source, finer, sighting
        # Once more within the print alone, so that it is searched as closely as any photo.
        alone = isolate(finer, scanned_print)
        again = engine.find(alone, Box.around(scanned_print.outline), options.eyes)
    return replace(source, scanned_print=scanned_print), alone, again or sighting


def _at_least(scale: float, view: View, photo: Photo, source: Source) -> View:
    """`view`, or the photo decoded again if it has more detail to give towards `scale`."""
    if view.transform.scale >= min(scale, 1):
        return view
    with stage("decode"):
        finer = decode(photo, scale * max(source.width, source.height))[1]
    return isolate(finer, source.scanned_print) if source.scanned_print else finer


def _closeup(view: View, eyes: Eyes) -> View:
    reach = Box.around(eyes.levelling().inverse.points(_CLOSEUP_REACH.corners))
    return view.reduced(_CLOSEUP_EYE_DISTANCE / eyes.distance).cut(reach, grid=8)
