"""A detection in, its quality out."""

from passframe.common.detection import Detection
from passframe.common.quality import COMPONENT_NAMES, Component, Quality
from passframe.common.report import Report
from passframe.services.analyzer.quality.geometry import geometry_values
from passframe.services.analyzer.quality.occlusion import occlusion_values
from passframe.services.analyzer.quality.overall import defects, overall_score
from passframe.services.analyzer.quality.photometry import background_values, face_values
from passframe.services.analyzer.quality.scores import component_score


def quality_of(detection: Detection, report: Report) -> Quality:
    """`report` holds the detection's findings under the default profile."""
    components = components_of(detection, report)
    has_landmarks = detection.face is not None and detection.face.landmarks is not None
    overall = overall_score(defects(components, report)) if has_landmarks else None
    return Quality(detection.face is not None, overall, components, report.release, report.photo_sha256)


def components_of(detection: Detection, report: Report) -> tuple[Component, ...]:
    values = _native_values(detection, report)
    return tuple(_component(name, values.get(name)) for name in COMPONENT_NAMES)


def _native_values(detection: Detection, report: Report) -> dict[str, float]:
    face = report.face  # whose pose is the analyzer's fused one
    if face is None:
        return {}
    values = geometry_values(detection, face) | occlusion_values(report)
    if detection.closeup and face.landmarks:
        values |= face_values(detection.closeup, face, face.landmarks)
    if detection.scene:
        values |= background_values(detection.scene, face)
    return values


def _component(name: str, value: float | None) -> Component:
    if value is None:
        return Component(name)
    return Component(name, float(value), component_score(name, float(value)))
