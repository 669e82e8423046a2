"""DetectorService over gRPC. Each call's work, its messages included, is done in a worker."""

import grpc

from passframe.common.crop import CropOptions
from passframe.common.detection import DetectOptions
from passframe.common.errors import BadInputError
from passframe.common.profile import Profile
from passframe.common.profiles import Profiles
from passframe.common.serving import wire
from passframe.common.serving.servicer import Context, Servicer
from passframe.common.serving.workers import Workers
from passframe.services.detector import record_messages
from passframe.services.detector.core import Detector
from passframe.services.detector.cropper import token_image
from passframe.v1 import detector_pb2 as pb
from passframe.v1 import detector_pb2_grpc
from passframe.v1.record_pb2 import ExportRequest, ExportResponse, InspectRequest, InspectResponse


class DetectorServicer(Servicer, detector_pb2_grpc.DetectorServiceServicer):
    descriptor = pb.DESCRIPTOR.services_by_name["DetectorService"]

    def __init__(self, workers: Workers[Detector], profiles: Profiles) -> None:
        super().__init__()
        self._workers = workers
        self._profiles = profiles

    def register(self, server: grpc.aio.Server) -> None:
        detector_pb2_grpc.add_DetectorServiceServicer_to_server(self, server)

    async def start(self) -> None:
        await self._workers.warm(Detector.warm)

    async def Detect(self, request: pb.DetectRequest, context: Context) -> pb.DetectResponse:
        crop_to = (
            wire.profile_from_proto(request.crop_to, self._profiles) if request.HasField("crop_to") else None
        )
        return await self._workers.run(_detect, request, crop_to)

    async def Crop(self, request: pb.CropRequest, context: Context) -> pb.CropResponse:
        return await self._workers.run(
            _crop, request, wire.profile_from_proto(request.profile, self._profiles)
        )

    async def Export(self, request: ExportRequest, context: Context) -> ExportResponse:
        return await self._workers.run(
            _export, request, wire.profile_from_proto(request.profile, self._profiles)
        )

    async def Inspect(self, request: InspectRequest, context: Context) -> InspectResponse:
        return await self._workers.run(_inspect, request)


def _detect(detector: Detector, request: pb.DetectRequest, crop_to: Profile | None) -> pb.DetectResponse:
    options = DetectOptions(
        wire.engine_from_proto(request.engine),
        wire.marked_eyes_from_proto(request.eyes),
        crop_to,
        request.face_only,
    )
    detection = detector.detect(request.photo, options)
    token = token_image(detection) if request.with_token_image else b""
    return pb.DetectResponse(detection=wire.detection_to_proto(detection), token_image=token)


def _crop(detector: Detector, request: pb.CropRequest, profile: Profile) -> pb.CropResponse:
    if request.format not in pb.CropFormat.values():
        raise BadInputError("BAD_FORMAT", f"There is no crop format {request.format}.", "Leave it unset.")
    options = CropOptions(
        profile,
        wire.engine_from_proto(request.engine),
        wire.marked_eyes_from_proto(request.eyes),
        "PNG" if request.format == pb.CROP_FORMAT_PNG else "JPEG",
        request.pad,
        request.sheet,
    )
    crop = detector.crop(request.photo, options)
    return pb.CropResponse(
        image=crop.content,
        format=pb.CropFormat.Value(f"CROP_FORMAT_{options.format}"),
        width=crop.width,
        height=crop.height,
        dpi=crop.dpi,
        frame=wire.frame_to_proto(crop.detection.frame),
        face=wire.face_to_proto(crop.detection.require_face()),
        warnings=crop.warnings,
        detection=wire.detection_to_proto(crop.detection) if request.with_detection else None,
    )


def _export(detector: Detector, request: ExportRequest, profile: Profile) -> ExportResponse:
    options = record_messages.export_options(request, profile)
    return record_messages.record_to_proto(detector.export(request.photo, options), profile)


def _inspect(detector: Detector, request: InspectRequest) -> InspectResponse:
    return record_messages.inspection_to_proto(detector.inspect(request.record))
