"""A DICOM file, and the attributes by which an archive files it."""

from dataclasses import dataclass, field

from passframe.common.errors import BadInputError
from passframe.common.photo import PhotoInput, read_photo
from passframe.common.records.contents import clear_errors
from passframe.common.records.dicom_reader import bounded_dataset
from passframe.common.records.dicom_writer import is_uid


@dataclass(frozen=True)
class Instance:
    """One DICOM image.

    Attributes:
        content: The file's bytes, which every function that takes a photo accepts.
        uid: Its SOP Instance UID.
        sop_class: Its SOP Class UID.
        transfer_syntax: The UID of its encoding.
        patient_id: Never empty.
        issuer: Who gave the id; empty if the file does not say.
        study_date: As YYYYMMDD; empty if the file does not say.
        warning: After sending, what the archive said that it changed; otherwise empty.
    """

    content: bytes = field(repr=False)
    uid: str
    sop_class: str
    transfer_syntax: str
    patient_id: str
    issuer: str
    study_date: str
    warning: str = ""

    @classmethod
    def read(cls, file: PhotoInput) -> "Instance":
        """Read a file's attributes, without decoding its pixels.

        Raises:
            PassframeError: It is no sound DICOM image, or it names no patient id.
        """
        content = read_photo(file)
        if not isinstance(content, bytes) or content[128:132] != b"DICM":
            remedy = "Make one with `passframe export --format dicom --patient-id ID`."
            raise BadInputError("NOT_DICOM", "This is not a DICOM file.", remedy)
        with clear_errors("DICOM file"):
            dataset = bounded_dataset(content)
            uid, sop_class, patient_id, issuer, date = (
                str(dataset.get(keyword) or "").strip(" ")
                for keyword in (
                    "SOPInstanceUID",
                    "SOPClassUID",
                    "PatientID",
                    "IssuerOfPatientID",
                    "StudyDate",
                )
            )
            if not (is_uid(uid) and is_uid(sop_class)):
                raise ValueError("it lacks a valid instance or class UID")
        if not patient_id.strip():
            cause = "The file has no patient id, so an archive would file it with other people's photos."
            raise BadInputError("NO_PATIENT_ID", cause, "Export it again with --patient-id.")
        return cls(content, uid, sop_class, dataset.file_meta.TransferSyntaxUID, patient_id, issuer, date)
