"""`check`, `crop` and `quality` for Python callers. Safe to call from several threads."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias, get_args

from passframe import wiring
from passframe.common.crop import Crop, CropFormat, CropOptions
from passframe.common.detection import DetectOptions, Engine
from passframe.common.errors import BadInputError
from passframe.common.face import Eyes
from passframe.common.language import DEFAULT_LANGUAGE, known_language
from passframe.common.photo import PhotoInput, read_photo
from passframe.common.profile import Profile
from passframe.common.profiles import DEFAULT_PROFILE, load_profile
from passframe.common.quality import Quality
from passframe.common.remote import Remote
from passframe.common.report import Report
from passframe.judged import judged_crop

EyesInput: TypeAlias = Eyes | Sequence[Sequence[float]]


def check(
    photo: PhotoInput,
    profile: str | Path | Profile = DEFAULT_PROFILE,
    *,
    crop: bool = False,
    eyes: EyesInput | None = None,
    engine: str = Engine.LANDMARKS,
    lang: str = DEFAULT_LANGUAGE,
    model_dir: Path | None = None,
    analyzer: str | Remote | None = None,
) -> Report:
    """Judge a photo against a profile's rules.

    Args:
        photo: A path, a file's bytes or an RGB array.
        profile: A built-in profile's name, or the path of your own TOML file.
        crop: Judge the crop that the profile would make, and not the whole photo.
        eyes: The eye centres, as `((x1, y1), (x2, y2))`, of a face that detection misses.
        engine: "landmarks", or "cascade", which needs no download but measures less.
        lang: The language of the advice: "en", "fr", "es" or "ar".
        model_dir: Where the models are kept, if not in the user's cache.
        analyzer: The address of a running service, or a `Remote`, to use instead of this process.

    Returns:
        The verdict and its findings. A bad photo is a result, even one with no face.

    Raises:
        PassframeError: The photo cannot be read, an argument is wrong, or the service refuses.
    """
    rules = load_profile(profile)
    options = DetectOptions(engine_named(engine), marked_eyes(eyes), rules if crop else None)
    return wiring.analyzer(analyzer, model_dir).check(read_photo(photo), rules, options, known_language(lang))


def crop(
    photo: PhotoInput,
    profile: str | Path | Profile = DEFAULT_PROFILE,
    *,
    format: CropFormat = "JPEG",
    sheet: bool = False,
    pad: bool = False,
    eyes: EyesInput | None = None,
    engine: str = Engine.LANDMARKS,
    lang: str = DEFAULT_LANGUAGE,
    model_dir: Path | None = None,
    detector: str | Remote | None = None,
    analyzer: str | Remote | None = None,
) -> Crop:
    """Crop a photo to a profile's size and head position.

    Args:
        photo: A path, a file's bytes or an RGB array.
        profile: A built-in profile's name, or the path of your own TOML file.
        format: "JPEG" or "PNG".
        sheet: Lay copies on 10×15 cm paper, with cut marks.
        pad: Fill what the photo lacks with grey, rather than refuse.
        eyes: As in `check`.
        engine: As in `check`.
        lang: As in `check`.
        model_dir: As in `check`.
        detector: The address of a running detector, or a `Remote`, to make the file.
        analyzer: The same for the analyzer, which judges the photo.

    Returns:
        The file, even if the photo fails its profile: look at `Crop.verdict` before you use it.

    Raises:
        PassframeError: As in `check`. Also if the photo shows no face, or lacks the margin.
    """
    if format not in get_args(CropFormat):
        raise BadInputError("BAD_FORMAT", f"A crop cannot be a {format!r} file.", "Use 'JPEG' or 'PNG'.")
    options = CropOptions(load_profile(profile), engine_named(engine), marked_eyes(eyes), format, pad, sheet)
    services = wiring.detector_and_analyzer(detector, analyzer, model_dir)
    return judged_crop(*services, read_photo(photo), options, known_language(lang))


def quality(
    photo: PhotoInput,
    *,
    eyes: EyesInput | None = None,
    engine: str = Engine.LANDMARKS,
    model_dir: Path | None = None,
    analyzer: str | Remote | None = None,
) -> Quality:
    """Score a photo for face recognition: overall, and by the components of ISO/IEC 29794-5.

    Args:
        photo: A path, a file's bytes or an RGB array.
        eyes: As in `check`.
        engine: As in `check`.
        model_dir: As in `check`.
        analyzer: As in `check`.

    Returns:
        The scores. The components approximate the standard's, and do not conform to it.

    Raises:
        PassframeError: As in `check`.
    """
    options = DetectOptions(engine_named(engine), marked_eyes(eyes))
    return wiring.analyzer(analyzer, model_dir).quality(read_photo(photo), options)


def marked_eyes(eyes: EyesInput | None) -> Eyes | None:
    if eyes is None or isinstance(eyes, Eyes):
        return eyes
    try:
        return Eyes.marked(*eyes)
    except (TypeError, ValueError):
        raise BadInputError(
            "BAD_EYES", "The eyes are not two points.", "Give ((x1, y1), (x2, y2))."
        ) from None


def engine_named(name: str) -> Engine:
    try:
        return Engine(name)
    except ValueError:
        raise BadInputError(
            "UNKNOWN_ENGINE", f"There is no engine {name!r}.", f"Use {' or '.join(Engine)}."
        ) from None
