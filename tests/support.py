"""Photos for tests, and the two ways in which a test may skip."""

import io
import os
import pickle
import shutil
from functools import cache

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib import cbook
from PIL import Image
from skimage import data

from passframe.cli.main import main
from passframe.common.workers import batch
from training.datasets import SHARED


def lacking(what):
    """Skip, except in CI, which must provide everything."""
    if os.environ.get("PASSFRAME_NO_SKIPS"):
        pytest.fail(f"CI lacks {what}")
    pytest.skip(f"needs {what}", allow_module_level=True)


def shared(relative):
    path = SHARED / relative
    return path if path.exists() else lacking(f"../shared/{relative}")


def program(name):
    return shutil.which(name) or lacking(f"the program {name}")


def run(*arguments):
    """The command, in this process. Only with `--jobs` does it start real workers, which take a second."""
    words = list(map(str, arguments))
    with pytest.MonkeyPatch.context() as patch:
        if not any(word.startswith("--jobs") for word in words):
            patch.setattr(batch, "Worker", _WorkerInThisProcess)
        return CliRunner().invoke(main, words, catch_exceptions=False)


class _WorkerInThisProcess:
    def __init__(self, limits):
        pass

    def run(self, job):
        return pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(job))()))

    def close(self):
        pass


@cache
def hopper():
    """Grace Hopper, 512×600, in a cap and glasses. Public domain."""
    with cbook.get_sample_data("grace_hopper.jpg") as file:
        return np.asarray(Image.open(file))


@cache
def astronaut():
    """Eileen Collins, 512×512, smiling; her face is small. Public domain."""
    return data.astronaut()


def encoded(pixels, kind="JPEG", **options):
    file = io.BytesIO()
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    image.save(file, kind, **({"quality": 92} if kind == "JPEG" else {}) | options)
    return file.getvalue()
