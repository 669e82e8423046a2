"""Finds one patient's photographs, and nobody else's."""

import re
from collections.abc import Iterator

from pydicom import uid

from passframe.common.errors import BadInputError, NotFoundError
from passframe.common.records.dicom_writer import is_uid
from passframe.dicom.instance import Instance
from passframe.dicom.web import Attributes, DicomWeb, first_value

_PATIENT_ID, _SOP_CLASS = "00100020", "00080016"
_STUDY_SERIES_AND_INSTANCE = ("0020000D", "0020000E", "00080018")
_STILL_PHOTOS = (uid.VLPhotographicImageStorage, uid.SecondaryCaptureImageStorage)
_NEEDS_ESCAPING = re.compile(r"[^A-Za-z0-9._~-]+")
_PAGE = 100
_MAX_RESULTS = 1000


def patient_photos(peer: DicomWeb, patient_id: str, issuer: str | None) -> list[Instance]:
    patient_id = patient_id.strip(" ")
    if not patient_id or not patient_id.isprintable():
        raise BadInputError("NO_PATIENT_ID", "The patient id is empty, or is not text.", "Give the exact id.")
    places = _places(peer, patient_id, patient_id)
    # A query cannot escape DICOM's own signs, such as the comma, and Orthanc 1.10 decodes no %-escape.
    pattern = _NEEDS_ESCAPING.sub("*", patient_id)
    if not places and pattern != patient_id:
        places = _places(peer, patient_id, pattern)
    fetched = (Instance.read(peer.retrieve(*place)) for place in places)
    # The file itself decides: archives ignore the issuer, and some the letters' case.
    photos = [photo for photo in fetched if photo.patient_id == patient_id and issuer in (None, photo.issuer)]
    if not photos:
        raise _none_found(patient_id)
    issuers = sorted({photo.issuer for photo in photos})
    if len(issuers) > 1:
        cause = f"Several issuers have used this id, perhaps for different people: {issuers}."
        raise BadInputError("AMBIGUOUS_PATIENT", cause, "Name the issuer.")
    return sorted(photos, key=lambda photo: (photo.study_date, photo.uid))


def _none_found(patient_id: str) -> NotFoundError:
    remedy = "Check the id and its issuer."
    if not patient_id.isascii():
        # Fetching every id that is listed alike would open other patients' files.
        remedy += " An archive may drop letters outside its encoding: set Orthanc's DefaultEncoding to Utf8."
    return NotFoundError("NO_PHOTOS", "The archive lists no photograph of this patient.", remedy)


def _places(peer: DicomWeb, patient_id: str, pattern: str) -> list[tuple[str, ...]]:
    """The three UIDs of each photograph of this patient, among those whose ids match the pattern."""
    places = []
    for result in _results(peer, pattern):
        is_theirs = str(first_value(result, _PATIENT_ID)).strip(" ") == patient_id
        place = tuple(str(first_value(result, tag)) for tag in _STUDY_SERIES_AND_INSTANCE)
        if is_theirs and first_value(result, _SOP_CLASS) in _STILL_PHOTOS and all(map(is_uid, place)):
            places.append(place)
    return list(dict.fromkeys(places))


def _results(peer: DicomWeb, pattern: str) -> Iterator[Attributes]:
    query = {"PatientID": pattern, "Modality": "XC", "limit": str(_PAGE)}  # XC: an external camera
    offset = 0
    while True:
        page, is_cut_short = peer.search_instances(query | {"offset": str(offset)})
        offset += len(page)
        if offset > _MAX_RESULTS:
            cause = (
                f"The archive lists more than {_MAX_RESULTS:,} photographs for this id, or for ids like it."
            )
            raise BadInputError("TOO_MANY_PHOTOS", cause, "Check the id.")
        yield from page
        if not page or (len(page) < _PAGE and not is_cut_short):
            return
