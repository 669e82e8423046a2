"""Passport and visa photos: checks, crops, chip records and duplicate search."""

import importlib
from typing import TYPE_CHECKING

from passframe.common.processes import require_supported_platform

if TYPE_CHECKING:
    from passframe.api import check as check
    from passframe.api import crop as crop
    from passframe.api import quality as quality
    from passframe.common.crop import Crop as Crop
    from passframe.common.errors import PassframeError as PassframeError
    from passframe.common.export import Export as Export
    from passframe.common.quality import Quality as Quality
    from passframe.common.record import Inspection as Inspection
    from passframe.common.record import Subject as Subject
    from passframe.common.remote import Remote as Remote
    from passframe.common.report import Finding as Finding
    from passframe.common.report import Measure as Measure
    from passframe.common.report import Outcome as Outcome
    from passframe.common.report import Readiness as Readiness
    from passframe.common.report import Report as Report
    from passframe.gallery import Gallery as Gallery
    from passframe.gallery import verify as verify
    from passframe.records_api import export as export
    from passframe.records_api import inspect as inspect
    from passframe.services.matcher.results import Candidate as Candidate
    from passframe.services.matcher.results import Case as Case
    from passframe.services.matcher.results import Decision as Decision
    from passframe.services.matcher.results import Enrolment as Enrolment
    from passframe.services.matcher.results import Identification as Identification
    from passframe.services.matcher.results import JournalEntry as JournalEntry
    from passframe.services.matcher.results import Verification as Verification

# Each public name's module. They load on first use, which keeps the command line quick to start.
_HOMES = {
    "check": "api",
    "crop": "api",
    "quality": "api",
    "Quality": "common.quality",
    "export": "records_api",
    "inspect": "records_api",
    "verify": "gallery",
    "Gallery": "gallery",
    "Decision": "services.matcher.results",
    "Candidate": "services.matcher.results",
    "Case": "services.matcher.results",
    "JournalEntry": "services.matcher.results",
    "Enrolment": "services.matcher.results",
    "Identification": "services.matcher.results",
    "Verification": "services.matcher.results",
    "Crop": "common.crop",
    "Export": "common.export",
    "Inspection": "common.record",
    "Subject": "common.record",
    "Finding": "common.report",
    "Measure": "common.report",
    "Outcome": "common.report",
    "PassframeError": "common.errors",
    "Remote": "common.remote",
    "Readiness": "common.report",
    "Report": "common.report",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'passframe' has no attribute {name!r}")
    require_supported_platform()
    return getattr(importlib.import_module(f"passframe.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
