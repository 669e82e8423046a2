"""Reads a DICOM file's attributes, with a bound on the time and memory that a crafted one can take."""

import io
import re
import zlib
from itertools import count

from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.encaps import generate_fragments
from pydicom.errors import BytesLengthException
from pydicom.filereader import read_dataset
from pydicom.tag import BaseTag, Tag

from passframe.common.errors import BadInputError
from passframe.common.photo import MAX_BYTES
from passframe.common.record import Declared, Gender, Subject
from passframe.common.records.contents import Contents, RecordImage, timestamp, unsupported
from passframe.common.records.dicom_pixels import image_of

SEXES: dict[str, Gender] = {"M": "male", "F": "female", "O": "other"}

_START = 132  # after the preamble and "DICM"
_MAX_READS = 100_000  # two or three for each element or fragment; a photo has a few hundred
_MAX_VALUE = 1024  # bytes; the longest that is allowed of those below is a name in three scripts
_PALETTE = [f"{colour}PaletteColorLookupTable" for colour in ("Red", "Green", "Blue")]
_BULK = [Tag(name) for name in ("PixelData", "ICCProfile", *(f"{table}Data" for table in _PALETTE))]
_SMALL = [
    Tag(name)
    for name in (
        "TransferSyntaxUID", "SpecificCharacterSet", "SOPClassUID", "AcquisitionDateTime", "PatientName",
        "PatientID", "IssuerOfPatientID", "PatientBirthDate", "PatientSex", "StudyDate", "StudyInstanceUID",
        "AccessionNumber", "LossyImageCompression", "SamplesPerPixel",
        "PhotometricInterpretation", "PlanarConfiguration", "NumberOfFrames", "Rows", "Columns",
        "BitsAllocated", "BitsStored", "PixelRepresentation", "WindowCenter", "WindowWidth", "VOILUTFunction",
        "SOPInstanceUID", "RescaleIntercept", "RescaleSlope",
        *(f"{table}Descriptor" for table in _PALETTE),
    )
]  # fmt: skip
_CODECS = {
    **dict.fromkeys(uid.UncompressedTransferSyntaxes, "uncompressed"),
    uid.RLELossless: "rle",
    uid.JPEGBaseline8Bit: "jpeg",
    uid.JPEGExtended12Bit: "jpeg",
    uid.UID("1.2.840.10008.1.2.4.55"): "jpeg",  # progressive: retired, but img2dcm writes it
    uid.JPEGLossless: "jpeg-lossless",
    uid.JPEGLosslessSV1: "jpeg-lossless",
    uid.JPEGLSLossless: "jpeg-ls-lossless",
    uid.JPEGLSNearLossless: "jpeg-ls",
    uid.JPEG2000: "jpeg2000",
    uid.JPEG2000Lossless: "jpeg2000-lossless",
    uid.HTJ2K: "jpeg2000",
    uid.HTJ2KLossless: "jpeg2000-lossless",
    uid.HTJ2KLosslessRPCL: "jpeg2000-lossless",
}


class _Metered(io.BytesIO):
    """pydicom makes an object of every element and item, and 50 MB holds six million of them."""

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self._reads = count()

    def read(self, size: int | None = -1, /) -> bytes:
        if next(self._reads) > _MAX_READS:
            raise ValueError("it has far more elements than a photo needs")
        return super().read(size)


def read(content: bytes) -> Contents:
    try:
        dataset = bounded_dataset(content)
        declared = _declared(dataset)
        stream = None if declared.codec == "uncompressed" else _stream(dataset.PixelData)
        return Contents("dicom", [RecordImage(declared, image_of(dataset, stream))])
    except BytesLengthException as error:
        raise ValueError("a value's length does not fit its type") from error


def bounded_dataset(content: bytes) -> Dataset:
    """As `dcmread`, which would inflate a deflated file whole, however large it grew."""
    file = _Metered(content)
    file.seek(_START if content[_START - 4 : _START] == b"DICM" else 0)
    meta = read_dataset(file, False, True, stop_when=lambda tag, *rest: tag.group != 2 or _vet(tag, *rest))
    # A bare data set shows its syntax only by whether a type, in letters, follows the first tag.
    bare = uid.ExplicitVRLittleEndian if content[4:6].isalpha() else uid.ImplicitVRLittleEndian
    syntax = uid.UID(str(meta.TransferSyntaxUID)) if meta else bare
    if syntax not in _CODECS:
        cause = f"The DICOM file's transfer syntax, {syntax.name[:80]!r}, cannot be decoded."
        raise unsupported(cause, "Save it uncompressed, or with JPEG, JPEG 2000 or RLE.")
    if syntax == uid.DeflatedExplicitVRLittleEndian:
        file = _Metered(_inflated(file.read()))
    implicit, little = syntax == uid.ImplicitVRLittleEndian, syntax != uid.ExplicitVRBigEndian
    dataset = read_dataset(file, implicit, little, stop_when=_vet, specific_tags=[*_SMALL, *_BULK])
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = syntax
    if not dataset.get("PixelData"):
        raise ValueError("it holds no pixel data")
    return dataset


def _vet(tag: BaseTag, vr: str | None, length: int) -> bool:
    """Refuse a value that would be split into millions of objects. Never stops the reading otherwise."""
    if (length > _MAX_VALUE and tag in _SMALL) or (vr not in (None, "OB", "OW", "UN") and tag in _BULK):
        raise ValueError(f"its element {tag} has the wrong type or length")
    return False


def _inflated(deflated: bytes) -> bytes:
    content = zlib.decompressobj(-zlib.MAX_WBITS).decompress(deflated, MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        cause = f"The DICOM file inflates to more than the limit of {MAX_BYTES // 10**6} MB."
        raise BadInputError("IMAGE_TOO_LARGE", cause, "Save it with JPEG, or scale the photo down.")
    return content


def _stream(pixel_data: bytes) -> bytes:
    """The fragments after the offset table. Decoders stop at the end of the first frame."""
    _, *fragments = generate_fragments(_Metered(pixel_data))
    return b"".join(fragments)


def _declared(dataset: Dataset) -> Declared:
    def text(keyword: str) -> str | None:
        return str(dataset.get(keyword) or "") or None

    return Declared(
        codec=_CODECS[dataset.file_meta.TransferSyntaxUID],
        width=int(dataset.Columns),
        height=int(dataset.Rows),
        image_type=uid.UID(text("SOPClassUID") or "").name or None,
        colour_space=text("PhotometricInterpretation"),
        subject=Subject(
            gender=SEXES.get(text("PatientSex") or ""),
            name=text("PatientName"),
            id=text("PatientID"),
            birth_date=_time(text("PatientBirthDate")),
            id_issuer=text("IssuerOfPatientID"),
            study_date=_time(text("StudyDate")),
            study_uid=text("StudyInstanceUID"),
            accession_number=text("AccessionNumber"),
        ),
        lossy={"00": False, "01": True}.get(text("LossyImageCompression") or ""),
        captured=_time(text("AcquisitionDateTime")),
    )


def _time(text: str | None) -> str | None:
    found = re.match(r"(\d{4})" + r"(\d\d)?" * 5, text or "")
    return timestamp([int(part) if part else None for part in found.groups()]) if found else None
