"""What a server does with an exception."""

import logging
import traceback

from google.protobuf.message import DecodeError

from passframe.common.errors import BadInputError, PassframeError
from passframe.common.serving.logs import log


def refusal_for(error: Exception) -> PassframeError:
    """What to tell the caller. A bug is logged, and its text, which may quote a caller's data, is dropped."""
    if isinstance(error, PassframeError):
        return error
    if isinstance(error, DecodeError):
        return BadInputError(
            "BAD_REQUEST",
            "The request is not this method's message.",
            "Build the client from `passframe protos`.",
        )
    log("fault", logging.ERROR, error)
    return PassframeError("INTERNAL", "The service failed on this call.", "Give its operator the request id.")


def release_frames(error: BaseException | None) -> None:
    """Free the photo now. An exception's frames hold it in a cycle, which Python collects only much later."""
    while error:
        traceback.clear_frames(error.__traceback__)
        error = error.__context__
