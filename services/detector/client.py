"""A detector that runs elsewhere, with the same methods as the one in this process."""

from passframe.common.crop import CropOptions, WrittenCrop
from passframe.common.detection import Detection, DetectOptions, Photo
from passframe.common.export import ExportOptions, WrittenRecord
from passframe.common.record import Inspection
from passframe.common.remote import Remote
from passframe.common.serving import wire
from passframe.common.serving.client import calling, channel
from passframe.services.detector import record_messages
from passframe.v1 import detector_pb2 as pb
from passframe.v1.detector_pb2_grpc import DetectorServiceStub
from passframe.v1.record_pb2 import InspectRequest


class RemoteDetector:
    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self._stub = DetectorServiceStub(channel(remote))

    def detect(self, photo: Photo, options: DetectOptions = DetectOptions()) -> Detection:
        with calling(self._remote) as call:
            answer = self._stub.Detect(wire.detect_request(photo, options), **call)
        return wire.detection_from_proto(answer.detection)

    def crop(self, photo: Photo, options: CropOptions) -> WrittenCrop:
        request = pb.CropRequest(
            photo=wire.photo_to_proto(photo),
            profile=wire.profile_to_proto(options.profile),
            engine=wire.engine_to_proto(options.engine),
            eyes=wire.eyes_to_proto(options.eyes),
            format=pb.CropFormat.Value(f"CROP_FORMAT_{options.format}"),
            pad=options.pad,
            sheet=options.sheet,
            with_detection=True,
        )
        with calling(self._remote) as call:
            crop = self._stub.Crop(request, **call)
        return WrittenCrop(
            crop.image,
            crop.width,
            crop.height,
            wire.present(crop.dpi, crop.HasField("dpi")),
            tuple(crop.warnings),
            wire.detection_from_proto(crop.detection),
        )

    def export(self, photo: Photo, options: ExportOptions) -> WrittenRecord:
        with calling(self._remote) as call:
            answer = self._stub.Export(record_messages.export_request(photo, options), **call)
        return record_messages.record_from_proto(answer)

    def inspect(self, record: Photo) -> Inspection:
        with calling(self._remote) as call:
            answer = self._stub.Inspect(InspectRequest(record=wire.photo_to_proto(record)), **call)
        return record_messages.inspection_from_proto(answer)
