"""Two public-domain portraits, from scikit-image and Matplotlib."""

import numpy as np
from matplotlib import cbook
from PIL import Image
from skimage import data


def public_portraits() -> dict[str, np.ndarray]:
    with cbook.get_sample_data("grace_hopper.jpg") as file:
        return {"collins": data.astronaut(), "hopper": np.asarray(Image.open(file))}
