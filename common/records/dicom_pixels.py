"""Turns DICOM pixel data into a photo that looks as a viewer would show it."""

import io
import struct
from contextlib import suppress
from itertools import pairwise

import numpy as np
from PIL import Image, ImageCms, JpegImagePlugin
from pydicom import uid
from pydicom.dataset import Dataset
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut, apply_windowing
from pydicom.pixels.utils import get_j2k_parameters, pixel_array

from passframe.common.arrays import Pixels
from passframe.common.detection import Photo
from passframe.common.photo import open_image
from passframe.common.records.contents import check_pixel_total, unsupported

_GREY, _PALETTE = ("MONOCHROME1", "MONOCHROME2"), "PALETTE COLOR"
_LUMA_CHROMA = ("YBR_FULL", "YBR_FULL_422")
_COLOUR = ("RGB", "YBR_RCT", "YBR_ICT", *_LUMA_CHROMA)
_JPEG_LOSSLESS = (uid.JPEGLossless, uid.JPEGLosslessSV1)
_APP2, _APP14 = 0xFFE2, 0xFFEE
_NO_COLOUR_TRANSFORM = b"Adobe\0\x64" + bytes(5)  # version 100: the samples are to be left as they are
_JPEG_LS_FRAME = b"\xff\xf7"
_ICC_CHUNK = 65_519  # what fits in one JPEG segment


def image_of(dataset: Dataset, stream: bytes | None) -> Photo:
    """The embedded file where it shows the same by itself, so that its compression can be judged."""
    _check_layout(dataset)
    syntax, profile = dataset.file_meta.TransferSyntaxUID, dataset.get("ICCProfile")
    luma_chroma = dataset.PhotometricInterpretation in _LUMA_CHROMA
    if stream is None:
        samples = pixel_array(dataset, index=0, raw=True)
    elif syntax == uid.RLELossless:
        samples = _run_lengths(dataset, stream)
    elif syntax in uid.JPEGLSTransferSyntaxes:
        samples = _jpeg_ls(dataset, stream)
    elif syntax in _JPEG_LOSSLESS and luma_chroma:  # libjpeg converts no colours in lossless mode
        samples = _samples(stream[:2] + _segment(_APP14, _NO_COLOUR_TRANSFORM) + _without_jfif(stream)[2:])
    else:
        image = open_image(stream)
        if isinstance(image, JpegImagePlugin.JpegImageFile):
            stream = _marked(stream, image, dataset)
            # Only lossy JPEG can be shrunk as it decodes.
            self_contained, luma_chroma = syntax not in _JPEG_LOSSLESS, False
        else:
            self_contained = not (profile or luma_chroma)
        if self_contained and (image.mode == "RGB" or _shown_as_stored(dataset)):
            return stream
        samples = _samples(stream)
    if samples.ndim == 2:
        # In offset binary, a signed sample indexes the table as an unsigned one does.
        offset = dataset.PixelRepresentation << dataset.BitsStored - 1
        samples = _tones(dataset)[
            (samples.astype(np.uint16) + np.uint16(offset)) & (2**dataset.BitsStored - 1)
        ]
    elif samples.itemsize > 1:
        samples = (samples >> max(dataset.BitsStored - 8, 0)).astype(np.uint8)
    return _srgb(samples, luma_chroma, profile)


def _check_layout(dataset: Dataset) -> None:
    check_pixel_total(dataset.Columns * dataset.Rows)
    kind, stored, allocated = dataset.PhotometricInterpretation, dataset.BitsStored, dataset.BitsAllocated
    if not (
        (kind in _COLOUR if dataset.SamplesPerPixel == 3 else kind in (*_GREY, _PALETTE))
        and dataset.SamplesPerPixel in (1, 3)
        and dataset.PixelRepresentation in (0, 1)
        and allocated in (8, 16)
        and 1 <= stored <= allocated
    ):
        cause = (
            f"The DICOM image is {str(kind)[:16]!r} with {dataset.SamplesPerPixel} samples of {stored} bits."
        )
        raise unsupported(cause, "Save it as RGB, YBR_FULL, palette or grey, in 8 or 16 bits.")


def _marked(stream: bytes, image: JpegImagePlugin.JpegImageFile, dataset: Dataset) -> bytes:
    """The JPEG with segments that say what only the DICOM attributes said about its colours."""
    segments = []
    # Camera files labelled RGB are common. Their own markers, or their halved chroma, give them away.
    unmarked = not {"jfif", "adobe_transform", "exif"} & image.info.keys()
    if dataset.PhotometricInterpretation == "RGB" and unmarked and JpegImagePlugin.get_sampling(image) == 0:
        segments.append(_segment(_APP14, _NO_COLOUR_TRANSFORM))
    if (profile := dataset.get("ICCProfile")) and "icc_profile" not in image.info:
        chunks = [profile[start : start + _ICC_CHUNK] for start in range(0, len(profile), _ICC_CHUNK)]
        for number, chunk in enumerate(chunks, 1):
            segments.append(_segment(_APP2, b"ICC_PROFILE\0" + bytes([number, len(chunks)]) + chunk))
    return stream[:2] + b"".join(segments) + stream[2:]


def _segment(marker: int, body: bytes) -> bytes:
    return struct.pack(">HH", marker, 2 + len(body)) + body


def _without_jfif(stream: bytes) -> bytes:
    """A JFIF segment would overrule Adobe's. Renamed, it is passed over."""
    return stream[:11].replace(b"JFIF", b"none") + stream[11:]


def _jpeg_ls(dataset: Dataset, stream: bytes) -> Pixels:
    if not get_decoder(dataset.file_meta.TransferSyntaxUID).is_available:
        cause = "The DICOM image is JPEG-LS, which needs the package pyjpegls."
        raise unsupported(cause, "Install pyjpegls, or save the image with JPEG or JPEG 2000.")
    # The stream's own header decides how much is decoded.
    height, width = struct.unpack_from(">HH", stream, stream.index(_JPEG_LS_FRAME) + 5)
    check_pixel_total(width * height)
    return pixel_array(dataset, index=0, raw=True)


def _samples(stream: bytes) -> Pixels:
    """The stored values. Pillow stretches JPEG 2000 samples to fill 8 or 16 bits, and makes them unsigned."""
    image = open_image(stream)
    if image.mode not in ("L", "I;16"):
        return np.asarray(image.convert("RGB"))
    samples, coded = np.asarray(image), get_j2k_parameters(stream)
    bits = min(int(coded.get("precision", 8)), 8 * samples.itemsize)
    offset = np.uint16(bool(coded.get("is_signed")) << bits - 1)
    stored: Pixels = (samples >> 8 * samples.itemsize - bits) - offset
    return stored


def _run_lengths(dataset: Dataset, stream: bytes) -> Pixels:
    """Each segment is one byte of one sample, in PackBits. pydicom would expand it without limit."""
    count, *starts = struct.unpack_from("<16I", stream)
    depth, shape = dataset.BitsAllocated // 8, (dataset.Rows, dataset.Columns)
    if count != dataset.SamplesPerPixel * depth:
        raise ValueError("its RLE segments do not match its samples")
    planes = [
        np.asarray(Image.frombytes("L", (shape[0] * shape[1], 1), stream[start:end], "packbits", "L"))
        for start, end in pairwise([*starts[:count], len(stream)])
    ]
    samples = np.stack(planes, axis=-1).view(f">u{depth}")
    return samples.reshape(shape if dataset.SamplesPerPixel == 1 else (*shape, 3))


def _tones(dataset: Dataset) -> Pixels:
    """What each stored value shows as, lowest first.

    Without a window the whole stored range spans black to white: stretching would hide a bad exposure.
    """
    values = np.arange(2**dataset.BitsStored) - (dataset.PixelRepresentation << dataset.BitsStored - 1)
    if dataset.PhotometricInterpretation == _PALETTE:
        colours = apply_color_lut(values, dataset)
        return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
    shown = apply_windowing(apply_modality_lut(values, dataset), dataset)
    if not 0 < np.ptp(shown) < np.inf:
        raise ValueError("its window shows nothing")
    tones: Pixels = np.rint((shown - shown.min()) / np.ptp(shown) * 255).astype(np.uint8)
    return 255 - tones if dataset.PhotometricInterpretation == "MONOCHROME1" else tones


def _shown_as_stored(dataset: Dataset) -> bool:
    return not dataset.PixelRepresentation and np.array_equal(_tones(dataset), np.arange(256))


def _srgb(samples: Pixels, luma_chroma: bool, profile: bytes | None) -> Pixels:
    image = Image.fromarray(samples.view(np.uint8))
    if luma_chroma:
        image = Image.merge("YCbCr", image.split())
    image = image.convert("RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):  # viewers take a damaged profile for sRGB too
            ImageCms.profileToProfile(
                image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), inPlace=True
            )
    return np.asarray(image)
