"""Picks each service's core in this process, or a client for one that runs elsewhere.

Each is imported only when it is wanted: a local check loads no gRPC, and a client no models.
"""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from passframe.common.remote import Remote

if TYPE_CHECKING:
    from passframe.services.analyzer.client import RemoteAnalyzer
    from passframe.services.analyzer.core import Analyzer
    from passframe.services.detector.client import RemoteDetector
    from passframe.services.detector.core import Detector
    from passframe.services.matcher.client import RemoteMatcher
    from passframe.services.matcher.core import Matcher
    from passframe.services.matcher.stores import Location

    AnyDetector = Detector | RemoteDetector
    AnyAnalyzer = Analyzer | RemoteAnalyzer


@lru_cache(maxsize=4)
def local_detector(model_dir: Path | None) -> "Detector":
    from passframe.services.detector.core import Detector

    return Detector(model_dir)


def detector(remote: str | Remote | None, model_dir: Path | None) -> "AnyDetector":
    if remote is None:
        return local_detector(model_dir)
    from passframe.services.detector.client import RemoteDetector

    return RemoteDetector(Remote.of(remote))


def analyzer(remote: str | Remote | None, model_dir: Path | None) -> "AnyAnalyzer":
    if remote is None:
        from passframe.services.analyzer.core import Analyzer

        return Analyzer(local_detector(model_dir))
    from passframe.services.analyzer.client import RemoteAnalyzer

    return RemoteAnalyzer(Remote.of(remote))


def detector_and_analyzer(
    remote_detector: str | Remote | None, remote_analyzer: str | Remote | None, model_dir: Path | None
) -> "tuple[AnyDetector, AnyAnalyzer]":
    """For a crop or a record. An analyzer in this process needs no models to judge a detection."""
    return detector(remote_detector, model_dir), analyzer(remote_analyzer, model_dir)


def matcher(
    remote: str | Remote | None,
    gallery: "Location | None",
    model_dir: Path | None,
    encoder: str | Path | None = None,
    create: bool = False,
) -> "Matcher | RemoteMatcher":
    if remote is None:
        from passframe.services.matcher.core import Matcher

        assert gallery is not None
        return Matcher.open(gallery, local_detector(model_dir), model_dir, encoder, create)
    from passframe.services.matcher.client import RemoteMatcher

    return RemoteMatcher(Remote.of(remote))
