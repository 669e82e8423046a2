"""Writes a DICOM VL Photographic Image (PS3.3, A.32.4)."""

import io
import re
import uuid
from datetime import date, datetime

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
    "uncompressed": (uid.ExplicitVRLittleEndian, "RGB", None),
}
_UNKNOWN = ("StudyTime", "StudyID", "ReferringPhysicianName", "Manufacturer", "AcquisitionContextSequence")
_OWN_ISSUER = "passframe"
_UID = re.compile(r"(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*))+")
_MAX_SHORT_TEXT = 16
_MAX_TEXT = 64  # characters by the standard, but archives and validators count bytes
_FORBIDDEN = re.compile(r"[\\\x00-\x1f\x7f-\x9f\ud800-\udfff]")  # a backslash would start a second value


def write(declared: Declared, image: bytes) -> bytes:
    """`image` is a colour JPEG, a bare JPEG 2000 codestream, or RGB pixels row by row."""
    syntax, photometric, method = _CODINGS[str(declared.codec)]
    dataset = Dataset()
    dataset.SpecificCharacterSet = "ISO_IR 192"  # UTF-8
    for keyword in _UNKNOWN:  # these must be present, even if empty
        setattr(dataset, keyword, None)
    _add_patient(dataset, declared.subject)
    _add_study(dataset, declared.subject)

    dataset.SOPClassUID, dataset.Modality = uid.VLPhotographicImageStorage, "XC"
    dataset.SOPInstanceUID, dataset.SeriesInstanceUID = _new_uid(), _new_uid()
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
    dataset.PixelData = encapsulate([image]) if syntax.is_compressed else image

    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = syntax
    file = io.BytesIO()
    dataset.save_as(file, enforce_file_format=True)
    return file.getvalue()


def _add_patient(dataset: Dataset, subject: Subject) -> None:
    name = _text("name", subject.name)
    if name.count("=") > 2 or any(script.count("^") > 4 for script in name.split("=")):
        raise _bad("name", "Write it as Family^Given^Middle^Prefix^Suffix.")
    identifier = _text("id", subject.id)
    issuer = _text("issuer", subject.id_issuer)
    if not identifier:
        if issuer or subject.study_uid or subject.accession_number:
            cause = "An issuer, a study UID or an accession number belongs to a patient, and no id was given."
            raise BadInputError("BAD_SUBJECT", cause, "Give the patient's id too.")
        # Archives file all photos that have no id under one patient, whatever their names.
        identifier, issuer = uuid.uuid4().hex, _OWN_ISSUER
    dataset.PatientName, dataset.PatientID = name, identifier
    if issuer:
        dataset.IssuerOfPatientID = issuer
    dataset.PatientBirthDate = _date("birth date", subject.birth_date)
    dataset.PatientSex = next((code for code, gender in SEXES.items() if gender == subject.gender), None)


def _add_study(dataset: Dataset, subject: Subject) -> None:
    dataset.AccessionNumber = _text("accession number", subject.accession_number, _MAX_SHORT_TEXT)
    dataset.StudyDate = _date("study date", subject.study_date)
    if subject.study_uid:
        if not is_uid(subject.study_uid):
            raise _bad("study UID", "Use at most 64 digits and dots, with no leading zero in any part.")
        dataset.StudyInstanceUID = subject.study_uid
        return
    dataset.StudyInstanceUID = _new_uid()
    dataset.StudyID = "1"
    if not dataset.StudyDate:  # a search by date would miss it
        now = datetime.now()
        dataset.StudyDate, dataset.StudyTime = f"{now:%Y%m%d}", f"{now:%H%M%S}"


def is_uid(text: str) -> bool:
    return len(text) <= _MAX_TEXT and bool(_UID.fullmatch(text))


def _new_uid() -> uid.UID:
    return uid.generate_uid(prefix=None)  # from a UUID, which needs no registered root


def _text(field: str, text: str | None, most_bytes: int = _MAX_TEXT) -> str:
    """Spaces at either end are padding in DICOM."""
    text = (text or "").strip(" ")
    if _FORBIDDEN.search(text) or len(text.encode()) > most_bytes:
        raise _bad(field, f"Use at most {most_bytes} bytes, with no backslash or control character.")
    return text


def _date(field: str, text: str | None) -> str | None:
    try:
        return date.fromisoformat(text).isoformat().replace("-", "") if text else None
    except ValueError as error:
        raise _bad(field, "Write it as YYYY-MM-DD.") from error


def _bad(field: str, remedy: str) -> BadInputError:
    return BadInputError("BAD_SUBJECT", f"DICOM cannot hold this {field}.", remedy)
