"""Photos and records that several of these tests use."""

import io
from functools import cache
from typing import get_args

import numpy as np
from PIL import Image
from pydicom import Dataset, uid

from passframe.common.photo import decode
from passframe.common.record import RecordFormat
from passframe.common.records import unwrap
from tests.support import encoded, hopper

FORMATS = get_args(RecordFormat)
ISO_FORMATS = FORMATS[:4]


@cache
def portrait():
    """Grace Hopper at twice the size, with room around her for any crop."""
    roomy = Image.fromarray(np.pad(hopper(), ((150, 0), (100, 100), (0, 0)), mode="edge"))
    return np.asarray(roomy.resize((2 * roomy.width, 2 * roomy.height), Image.Resampling.BICUBIC))


@cache
def portrait_file():
    return encoded(portrait())


@cache
def thumbnail():
    """24×32, in colours that no swap of channels leaves alone."""
    y, x = np.mgrid[:32, :24]
    return np.dstack([200 - x, 60 + 2 * y, 20 + x + y]).astype(np.uint8)


def pixels_of(record):
    return decode(unwrap(record))[1].pixels


def difference(one, other):
    return np.abs(one.astype(float) - other).mean()


def dicom_of(stored, photometric, syntax=uid.ExplicitVRLittleEndian, **attributes):
    """A Secondary Capture of these stored values, written by pydicom alone."""
    dataset, file = Dataset(), io.BytesIO()
    dataset.SOPClassUID = uid.SecondaryCaptureImageStorage
    dataset.set_pixel_data(stored, photometric, 8 * stored.itemsize, generate_instance_uid=False)
    dataset.update({"SOPInstanceUID": "2.25.1", **attributes})
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.save_as(file, enforce_file_format=True)
    return file.getvalue()
