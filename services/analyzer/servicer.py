"""AnalyzerService over gRPC."""

import grpc
from prometheus_client import Counter

from passframe.common.detection import Detection, DetectOptions, FaceSource
from passframe.common.errors import BadInputError
from passframe.common.language import DEFAULT_LANGUAGE, known_language
from passframe.common.profile import CHECK_NAMES, Profile
from passframe.common.profiles import DEFAULT_PROFILE, Profiles, builtin_profile
from passframe.common.serving import wire
from passframe.common.serving.detections import Detections
from passframe.common.serving.dummy import dummy_detection
from passframe.common.serving.servicer import Context, Servicer
from passframe.common.serving.structs import fields_of
from passframe.services.analyzer.core import analyze, assess_quality
from passframe.services.analyzer.messages import report_to_proto
from passframe.v1 import analyzer_pb2 as pb
from passframe.v1 import analyzer_pb2_grpc, face_pb2

_LABELS = {number: name.removeprefix("OUTCOME_").lower() for name, number in pb.Outcome.items() if number}


class AnalyzerServicer(Servicer, analyzer_pb2_grpc.AnalyzerServiceServicer):
    descriptor = pb.DESCRIPTOR.services_by_name["AnalyzerService"]

    def __init__(self, detections: Detections, profiles: Profiles) -> None:
        super().__init__()
        self._detections = detections
        self._profiles = profiles
        verdicts = Counter("passframe_verdicts", "Photos judged", ["verdict"], registry=self.registry)
        findings = Counter(
            "passframe_findings",
            "Required findings that did not pass",
            ["check", "outcome"],
            registry=self.registry,
        )
        self._verdicts = {
            n: verdicts.labels(label) for n, label in _LABELS.items() if n != pb.OUTCOME_NOT_ASSESSED
        }
        self._findings = {
            (check, number): findings.labels(check, label)
            for check in CHECK_NAMES
            for number, label in _LABELS.items()
            if number != pb.OUTCOME_PASS
        }

    def register(self, server: grpc.aio.Server) -> None:
        analyzer_pb2_grpc.add_AnalyzerServiceServicer_to_server(self, server)

    async def start(self) -> None:
        await self._detections.workers.warm(_warm)

    async def Analyze(self, request: pb.AnalyzeRequest, context: Context) -> pb.AnalyzeResponse:
        profile = wire.profile_from_proto(request.profile, self._profiles)
        lang = known_language(request.lang)
        options = DetectOptions(
            wire.engine_from_proto(request.engine),
            wire.marked_eyes_from_proto(request.eyes),
            profile if request.crop else None,
        )
        given = _input(request, options)
        response = await self._detections.run(given, options, _analyze, profile, lang, request.with_landmarks)
        self._verdicts[response.verdict].inc()
        for finding in response.findings:
            if finding.outcome != pb.OUTCOME_PASS and finding.required:
                self._findings[finding.check, finding.outcome].inc()
        return response

    async def AssessQuality(
        self, request: pb.AssessQualityRequest, context: Context
    ) -> pb.AssessQualityResponse:
        engine = wire.engine_from_proto(request.engine)
        options = DetectOptions(engine, wire.marked_eyes_from_proto(request.eyes))
        return await self._detections.run(_input(request, options), options, _assess_quality)


def _input(
    request: pb.AnalyzeRequest | pb.AssessQualityRequest, options: DetectOptions
) -> bytes | face_pb2.Detection | None:
    if request.HasField("detection"):
        _check_detection(request.detection, options)
        return request.detection
    return request.photo if request.HasField("photo") else None


def _check_detection(detection: face_pb2.Detection, options: DetectOptions) -> None:
    if options.eyes or (options.crop_to and not detection.frame.is_crop):
        cause = "A detection already fixes the eyes and the frame."
        raise BadInputError("BAD_DETECTION", cause, "Give `eyes` and `crop_to` to the detector instead.")
    if detection.HasField("face") and not detection.HasField("scene"):
        raise BadInputError("BAD_DETECTION", "The detection has no scene.", "Detect without `face_only`.")


def _analyze(detection: Detection, profile: Profile, lang: str, with_landmarks: bool) -> pb.AnalyzeResponse:
    return report_to_proto(analyze(detection, profile, lang), with_landmarks)


def _assess_quality(detection: Detection) -> pb.AssessQualityResponse:
    return pb.AssessQualityResponse(**fields_of(assess_quality(detection)))


def _warm(detector: FaceSource) -> None:
    _analyze(dummy_detection(), builtin_profile(DEFAULT_PROFILE), DEFAULT_LANGUAGE, True)
