"""Sends photos to a DICOM archive, and fetches a patient's photos from one. It needs the extra `dicom`."""

from collections.abc import Iterable, Iterator
from contextlib import closing

from passframe.common.errors import BadInputError, PassframeError
from passframe.common.photo import PhotoInput
from passframe.dicom.archive import Archive
from passframe.dicom.instance import Instance
from passframe.extras import needing_extra

__all__ = ["Archive", "Instance", "fetch", "send", "send_many"]


def send(file: PhotoInput, archive: str | Archive) -> Instance:
    """Store one DICOM file in an archive. Sending it again changes nothing.

    Args:
        file: A DICOM file's path or bytes, such as `Export.content`. It must name its patient's id.
        archive: `dicom://AET@host:port` for C-STORE, or a DICOMweb URL for STOW-RS. An `Archive` adds
            credentials.

    Returns:
        What was stored, with the archive's warning if it gave one.

    Raises:
        PassframeError: The file cannot be sent, or the archive is out of reach or refuses it.
    """
    [outcome] = send_many([file], archive)
    if isinstance(outcome, PassframeError):
        raise outcome
    return outcome


def send_many(files: Iterable[PhotoInput], archive: str | Archive) -> Iterator[Instance | PassframeError]:
    """Store DICOM files over one connection.

    Args:
        files: As for `send`.
        archive: As for `send`.

    Yields:
        For each file in turn, what was stored, or the error for which that file was not.

    Raises:
        PassframeError: The archive is out of reach or refuses the connection.
    """
    archive = Archive.of(archive)
    with needing_extra("dicom"):
        from passframe.dicom.dimse import Dimse
        from passframe.dicom.web import DicomWeb

    with closing(DicomWeb(archive) if archive.is_web else Dimse(archive)) as peer:
        for file in files:
            try:
                yield peer.store(Instance.read(file))
            except BadInputError as error:
                yield error


def fetch(patient_id: str, archive: str | Archive, *, issuer: str | None = None) -> list[Instance]:
    """Find a patient's photographs by QIDO-RS, and get them by WADO-RS, with their pixels as stored.

    Args:
        patient_id: The exact id. No character in it is a wildcard.
        archive: A DICOMweb URL, or an `Archive` with credentials.
        issuer: Who gave the id. It is needed when several issuers have used the id.

    Returns:
        The photographs, oldest study first. Each one's `content` can be checked, verified or enrolled.

    Raises:
        PassframeError: There is no such photograph, the id is ambiguous, or the archive is out of reach or
            refuses.
    """
    archive = Archive.of(archive)
    if not archive.is_web:
        remedy = "Give the archive's DICOMweb URL, such as https://pacs.example/dicom-web."
        raise BadInputError("BAD_ADDRESS", "Photos are fetched only by DICOMweb.", remedy)
    with needing_extra("dicom"):
        from passframe.dicom.patient_photos import patient_photos
        from passframe.dicom.web import DicomWeb

    with closing(DicomWeb(archive)) as peer:
        return patient_photos(peer, patient_id, issuer)
