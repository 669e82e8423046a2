"""A photo's quality for face recognition, in the terms of ISO/IEC 29794-5."""

from msgspec import Struct

# In the standard's order, without the four that exist only as the outputs of OFIQ's models.
COMPONENT_NAMES = (
    "BackgroundUniformity",
    "IlluminationUniformity",
    "LuminanceMean",
    "LuminanceVariance",
    "UnderExposurePrevention",
    "OverExposurePrevention",
    "DynamicRange",
    "NaturalColour",
    "SingleFacePresent",
    "EyesOpen",
    "MouthClosed",
    "EyesVisible",
    "MouthOcclusionPrevention",
    "FaceOcclusionPrevention",
    "InterEyeDistance",
    "HeadSize",
    "LeftwardCropOfTheFaceImage",
    "RightwardCropOfTheFaceImage",
    "MarginAboveOfTheFaceImage",
    "MarginBelowOfTheFaceImage",
    "HeadPoseYaw",
    "HeadPosePitch",
    "HeadPoseRoll",
    "NoHeadCoverings",
)


class Component(Struct, frozen=True):
    """One quality component. Its value and score are None where it could not be assessed."""

    name: str  # the standard's, such as "InterEyeDistance"
    value: float | None = None  # the native measure
    score: int | None = None  # 0 to 100, higher is better


class Quality(Struct, frozen=True):
    """One score for the whole photo, and the components in the standard's order.

    Attributes:
        face_found: Without a face, nothing is assessed.
        overall: From 0 to 100, a forecast of how well the photo will match. None without landmarks.
        components: Each with its name, value and score.
        release: The analyzer's.
        photo_sha256: Of the submitted file.
    """

    face_found: bool
    overall: int | None
    components: tuple[Component, ...]
    release: str
    photo_sha256: str

    def component(self, name: str) -> Component:
        """The component of that name. Raises `KeyError` for an unknown one."""
        return {component.name: component for component in self.components}[name]
