"""Writes a DICOM VL Photographic Image (PS3.3, A.32.4)."""

import io
import re
from datetime import date

from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.encaps import encapsulate

from passframe.common.errors import BadInputError
from passframe.common.record import Declared, Subject
from passframe.common.records.dicom_reader import SEXES

# For each codec: the transfer syntax, the photometric interpretation, and the lossy method's name.
_CODINGS = {
    "jpeg": (uid.JPEGBaseline8Bit, "YBR_FULL_422", "ISO_10918_1"),
    "jpeg2000": (uid.JPEG2000, "YBR_ICT", "ISO_15444_1"),
    "jpeg2000-lossless": (uid.JPEG2000Lossless, "YBR_RCT", None),
}
_UNKNOWN = (
    "StudyDate", "StudyTime", "StudyID", "AccessionNumber", "ReferringPhysicianName", "Manufacturer",
    "AcquisitionContextSequence",
)  # fmt: skip
_MAX_TEXT = 64  # characters by the standard, but archives and validators count bytes
_FORBIDDEN = re.compile(r"[\\\x00-\x1f\x7f-\x9f\ud800-\udfff]")  # a backslash would start a second value


def write(declared: Declared, image: bytes) -> bytes:
    """`image` is a colour JPEG, or a bare JPEG 2000 codestream."""
    syntax, photometric, method = _CODINGS[str(declared.codec)]
    dataset = Dataset()
    dataset.SpecificCharacterSet = "ISO_IR 192"  # UTF-8
    for keyword in _UNKNOWN:  # these must be present, even if empty
        setattr(dataset, keyword, None)
    _add_patient(dataset, declared.subject)

    dataset.SOPClassUID, dataset.Modality = uid.VLPhotographicImageStorage, "XC"
    for keyword in ("SOPInstanceUID", "StudyInstanceUID", "SeriesInstanceUID"):
        setattr(dataset, keyword, uid.generate_uid(prefix=None))  # a UUID needs no registered root
    dataset.SeriesNumber = dataset.InstanceNumber = 1
    dataset.ImageType = ["DERIVED", "PRIMARY"]
    dataset.DerivationDescription = ", ".join(declared.processing)
    dataset.BodyPartExamined = "FACE"
    dataset.PatientOrientation = ["L", "F"]  # rows run to the subject's left, columns to the feet
    dataset.RecognizableVisualFeatures = "YES"

    dataset.Rows, dataset.Columns = declared.height, declared.width
    dataset.SamplesPerPixel, dataset.PlanarConfiguration = 3, 0
    dataset.BitsAllocated, dataset.BitsStored, dataset.HighBit, dataset.PixelRepresentation = 8, 8, 7, 0
    dataset.PhotometricInterpretation = photometric
    dataset.ColorSpace = "SRGB"
    # Never "00": a photo that arrives in a lossless file may have been compressed before.
    dataset.LossyImageCompression = "01" if method or declared.lossy else None
    if method:
        dataset.LossyImageCompressionMethod = method
        dataset.LossyImageCompressionRatio = f"{3 * dataset.Rows * dataset.Columns / len(image):.2f}"
    dataset.PixelData = encapsulate([image])

    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = syntax
    file = io.BytesIO()
    dataset.save_as(file, enforce_file_format=True)
    return file.getvalue()


def _add_patient(dataset: Dataset, subject: Subject) -> None:
    name, identifier = subject.name or "", subject.id or ""
    for field, text in (("name", name), ("id", identifier)):
        if _FORBIDDEN.search(text) or len(text.encode()) > _MAX_TEXT:
            raise _bad(field, f"Use at most {_MAX_TEXT} bytes, with no backslash or control character.")
    if name.count("=") > 2 or any(script.count("^") > 4 for script in name.split("=")):
        raise _bad("name", "Write it as Family^Given^Middle^Prefix^Suffix.")
    try:
        born = date.fromisoformat(subject.birth_date) if subject.birth_date else None
    except ValueError as error:
        raise _bad("birth date", "Write it as YYYY-MM-DD.") from error
    dataset.PatientName, dataset.PatientID = name, identifier
    dataset.PatientBirthDate = born and born.isoformat().replace("-", "")
    dataset.PatientSex = next((code for code, gender in SEXES.items() if gender == subject.gender), None)


def _bad(field: str, remedy: str) -> BadInputError:
    return BadInputError("BAD_SUBJECT", f"DICOM cannot hold this {field}.", remedy)
