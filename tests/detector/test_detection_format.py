from passframe.common.detection import DETECTION_FORMAT
from passframe.common.model_files import FACE_MODELS
from passframe.services.detector import landmarker


def test_the_detection_format_rises_when_the_networks_change():
    """The analyzer reads these networks' inner layers. If this fails, raise the format and restate it."""
    layers = landmarker._MESH_HIDDEN, landmarker._IRIS_HIDDEN, landmarker._MESH_SPAN, landmarker._IRIS_SPAN

    assert (DETECTION_FORMAT, layers) == (1, ((123, 179), (233, 235), 1.5, 2.3))
    assert [model.sha256[:8] for model in FACE_MODELS] == [
        "bbff11ce",
        "2c3728e6",
        "1055cb9d",
        "d1744d2a",
        "9ee168ec",
    ]
