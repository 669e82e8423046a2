"""HTTP answers: JSON, files and errors."""

from urllib.parse import quote

import msgspec
from starlette.responses import Response

from passframe.common import errors
from passframe.common.crop import Crop
from passframe.common.errors import PassframeError
from passframe.common.export import Export
from passframe.web.schemas import Refusal

_STATUSES: dict[type[PassframeError], int] = {
    errors.BadInputError: 400,
    errors.UnauthenticatedError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.ExhaustedError: 429,
    errors.SetupError: 503,
    errors.UnavailableError: 503,
    errors.DeadlineError: 504,
}
FILE_HEADERS = {
    "Passframe-Verdict": "pass, review or fail. The file is made whatever the verdict.",
    "Passframe-Readiness": "What to do with the photo, as in a report.",
    "Passframe-Child-Rules": "true if the profile is a child's.",
    "Passframe-Marked-Eyes": "true if the face was chosen by marked eyes.",
    "Passframe-Problems": "The checks to mend, separated by spaces.",
    "Passframe-Warnings": "A JSON list of sentences, percent-encoded.",
    "Passframe-Release": "The release that judged the photo.",
    "Passframe-Photo-SHA256": "The hash of the submitted file.",
    "Passframe-Rules-SHA256": "The hash of every limit in force.",
}


def as_json(content: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, media_type="application/json")


def as_file(made: Crop | Export, media_type: str) -> Response:
    report = made.report
    headers = {
        "content-disposition": "attachment",
        "passframe-verdict": report.verdict.value,
        "passframe-readiness": report.readiness.value,
        "passframe-child-rules": str(report.child_rules).lower(),
        "passframe-marked-eyes": str(report.marked_eyes).lower(),
        "passframe-problems": " ".join(report.problem_checks),
        "passframe-warnings": quote(msgspec.json.encode(made.warnings)),
        "passframe-release": report.release,
        "passframe-photo-sha256": report.photo_sha256,
        "passframe-rules-sha256": report.rules_sha256,
    }
    return Response(made.content, media_type=media_type, headers=headers)


def problem(error: PassframeError) -> Refusal:
    return {"error": {"reason": error.reason, "message": str(error), "cause": error.cause}}


def refusal(error: PassframeError) -> Response:
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
    response = as_json(problem(error), 413 if error.reason == "IMAGE_TOO_LARGE" else status)
    if status == 401:
        response.headers["www-authenticate"] = "Bearer"
    return response
