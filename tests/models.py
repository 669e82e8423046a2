"""The model folder of the tests, and of every process that they start."""

import os
from importlib.metadata import distribution
from pathlib import Path

from passframe.common.downloads import OFFLINE_VARIABLE
from passframe.common.model_files import FACE_MODELS, MODEL_DIR_VARIABLE, Model, read_model, save_model

FOLDER = Path(__file__).resolve().parent.parent / ".cache" / "models"


def use_offline_folder():
    """Copy the models there, and forbid downloads from then on.

    dlib's model comes from a package that is not its maker's, so it never enters the user's own folder.
    """
    os.environ[OFFLINE_VARIABLE] = "1"
    for model in FACE_MODELS:
        if not (FOLDER / model.file_name).exists():
            save_model(FOLDER / model.file_name, read_model(model))
    if not (FOLDER / Model.RESNET.file_name).exists():
        member = f"face_recognition_models/models/{Model.RESNET.file_name}"
        content = distribution("face-recognition-models").locate_file(member).read_bytes()
        save_model(FOLDER / Model.RESNET.file_name, content)
    os.environ[MODEL_DIR_VARIABLE] = str(FOLDER)
