"""A report to and from its message."""

from passframe.common.report import Finding, Outcome, Readiness, Report
from passframe.common.serving import wire
from passframe.common.serving.structs import fields_of, struct_of
from passframe.v1 import analyzer_pb2 as pb

_PLAIN = ("profile", "profile_version", "release", "photo_sha256", "rules_sha256", "lang", "child_rules")
_READINESS = {pb.Readiness.Value(f"READINESS_{one.name}"): one for one in Readiness}


def report_to_proto(report: Report, with_landmarks: bool) -> pb.AnalyzeResponse:
    return pb.AnalyzeResponse(
        verdict=pb.Outcome.Value(f"OUTCOME_{report.verdict.name}"),
        findings=[pb.Finding(**fields_of(finding)) for finding in report.findings],
        readiness=pb.Readiness.Value(f"READINESS_{report.readiness.name}"),
        problems=report.problem_checks,
        source=wire.source_to_proto(report.source),
        frame=wire.frame_to_proto(report.frame),
        face=wire.face_to_proto(report.face, with_landmarks=with_landmarks) if report.face else None,
        **{name: getattr(report, name) for name in _PLAIN},
    )


def report_from_proto(message: pb.AnalyzeResponse) -> Report:
    return Report(
        findings=tuple(struct_of(finding, Finding, Outcome.NOT_ASSESSED) for finding in message.findings),
        readiness=_READINESS.get(message.readiness, Readiness.REVIEW),
        problem_checks=tuple(message.problems),
        source=wire.source_from_proto(message.source),
        frame=wire.frame_from_proto(message.frame),
        face=wire.face_from_proto(message.face) if message.HasField("face") else None,
        **{name: getattr(message, name) for name in _PLAIN},
    )
