"""A report as JSON: what `--json` prints, and what the page and the batch reports are made from."""

from typing import Any, TypeAlias

import msgspec

from passframe.common.detection import Frame
from passframe.common.face import Face
from passframe.common.geometry import Point
from passframe.common.report import Report

Json: TypeAlias = dict[str, Any]
ReportJson: TypeAlias = Json

PROVENANCE = ("release", "photo_sha256", "rules_sha256")
_DIGITS = {"score": 2, "weight": 3}  # other numbers keep 5


def report_json(report: Report) -> ReportJson:
    source, frame = report.source, report.frame
    return {
        "verdict": report.verdict.value,
        "readiness": report.readiness.value,
        "child_rules": report.child_rules,
        "marked_eyes": report.marked_eyes,
        "profile": report.profile,
        "profile_version": report.profile_version,
        "image": {
            "width": source.width,
            "height": source.height,
            "format": source.format,
            "scanned_print": _corners(source.scanned_print) if source.scanned_print else None,
        },
        "crop": {"width": frame.width, "height": frame.height, "corners": _corners(frame)}
        if frame.is_crop
        else None,
        "face": _face(report.face) if report.face else None,
        "problems": list(report.problem_checks),
        "findings": _rounded(msgspec.to_builtins(report.findings), 5),
        "lang": report.lang,
        **{key: getattr(report, key) for key in PROVENANCE},
    }


def problems_in(report: ReportJson) -> list[Json]:
    findings = {finding["check"]: finding for finding in report["findings"]}
    return [findings[check] for check in report["problems"]]


def advice_in(finding: Json) -> dict[str, str]:
    """Every piece, by its code: the finding's own, then that of its other measures."""
    return {one["advice_code"]: one["advice"] for one in (finding, *finding["measures"]) if one.get("advice")}


def _corners(frame: Frame) -> list[dict[str, float]]:
    return [_point(Point(*corner)) for corner in frame.outline.tolist()]


def _face(face: Face) -> dict[str, object]:
    return {
        "eyes": {name: _point(point) for name, point in vars(face.eyes).items()},
        "pose": _rounded(vars(face.pose), 2),
        "box": _rounded(vars(face.box), 2),
        "head": {name: _point(point) for name, point in vars(face.head).items()},
    }


def _point(point: Point) -> dict[str, float]:
    return {"x": round(float(point.x), 2), "y": round(float(point.y), 2)}


def _rounded(content: Any, digits: int) -> Any:
    if isinstance(content, dict):
        return {key: _rounded(value, _DIGITS.get(key, digits)) for key, value in content.items()}
    if isinstance(content, tuple):
        return [_rounded(item, digits) for item in content]
    return content if content is None or isinstance(content, str | int) else round(float(content), digits)
