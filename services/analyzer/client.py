"""An analyzer that runs elsewhere, with the same methods as the one in this process."""

from passframe.common.detection import Detection, DetectOptions, Photo
from passframe.common.language import DEFAULT_LANGUAGE
from passframe.common.profile import Profile
from passframe.common.quality import Quality
from passframe.common.remote import Remote
from passframe.common.report import Report
from passframe.common.serving import wire
from passframe.common.serving.client import calling, channel
from passframe.common.serving.structs import struct_of
from passframe.services.analyzer.messages import report_from_proto
from passframe.v1.analyzer_pb2 import AnalyzeRequest, AssessQualityRequest
from passframe.v1.analyzer_pb2_grpc import AnalyzerServiceStub


class RemoteAnalyzer:
    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self._stub = AnalyzerServiceStub(channel(remote))

    def check(
        self,
        photo: Photo,
        profile: Profile,
        options: DetectOptions = DetectOptions(),
        lang: str = DEFAULT_LANGUAGE,
    ) -> Report:
        request = AnalyzeRequest(
            photo=wire.photo_to_proto(photo),
            crop=options.crop_to is not None,
            engine=wire.engine_to_proto(options.engine),
            eyes=wire.eyes_to_proto(options.eyes),
        )
        return self._ask(request, profile, lang)

    def analyze(self, detection: Detection, profile: Profile, lang: str = DEFAULT_LANGUAGE) -> Report:
        return self._ask(AnalyzeRequest(detection=wire.detection_to_proto(detection)), profile, lang)

    def quality(self, photo: Photo, options: DetectOptions = DetectOptions()) -> Quality:
        request = AssessQualityRequest(
            photo=wire.photo_to_proto(photo),
            engine=wire.engine_to_proto(options.engine),
            eyes=wire.eyes_to_proto(options.eyes),
        )
        with calling(self._remote) as call:
            return struct_of(self._stub.AssessQuality(request, **call), Quality, unknown="")

    def _ask(self, request: AnalyzeRequest, profile: Profile, lang: str) -> Report:
        request.MergeFrom(
            AnalyzeRequest(profile=wire.profile_to_proto(profile), lang=lang, with_landmarks=True)
        )
        with calling(self._remote) as call:
            return report_from_proto(self._stub.Analyze(request, **call))
