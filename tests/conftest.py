import pytest
from hypothesis import settings

from passframe.services.detector.core import Detector
from tests.models import use_offline_folder

use_offline_folder()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def detector():
    return Detector()
