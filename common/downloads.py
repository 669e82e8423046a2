"""The only code that downloads a model. `PASSFRAME_OFFLINE=1` stops all of it."""

import http.client
import os
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

OFFLINE_VARIABLE = "PASSFRAME_OFFLINE"

# Judgement. A firewall that drops packets costs the first; the second lets 22 MB come at 300 kbit/s.
_SILENT_SECONDS = 15
_WHOLE_SECONDS = 600
_CHUNK_BYTES = 2**16
# Any platform's wheel holds the same models. Naming one makes the download the same on every machine.
_PIP_OPTIONS = (
    "--platform manylinux_2_28_x86_64 --python-version 3.11 --only-binary :all: --no-deps --no-input "
    "--retries 1 --disable-pip-version-check"
)


class DownloadError(Exception):
    """Its text is a clause that says why."""


def is_offline() -> bool:
    """Any value but a plain "no" counts, so that a misspelt "yes" downloads nothing."""
    return os.environ.get(OFFLINE_VARIABLE, "").strip().lower() not in ("", "0", "false", "no", "off")


def download_file(url: str, max_bytes: int) -> bytes:
    """Through the proxy that the usual variables name."""
    _require_online()
    content = bytearray()
    deadline = time.monotonic() + _WHOLE_SECONDS
    try:
        with urllib.request.urlopen(url, timeout=_SILENT_SECONDS) as response:
            while chunk := response.read1(_CHUNK_BYTES):
                content += chunk
                if len(content) > max_bytes:
                    raise DownloadError(f"{url} holds more than {max_bytes:,} bytes")
                if time.monotonic() > deadline:
                    raise DownloadError(f"{url} took more than {_WHOLE_SECONDS} s")
    except (OSError, http.client.HTTPException) as error:
        raise DownloadError(f"{url} could not be downloaded ({error})") from error
    return bytes(content)


def download_wheel(requirement: str, folder: Path) -> Path:
    """Into an empty folder, with the user's own index and proxy settings. Nothing is installed."""
    _require_online()
    command = [sys.executable, "-m", "pip", "download", requirement, *_PIP_OPTIONS.split()]
    done = subprocess.run([*command, "--dest", folder], capture_output=True, text=True, check=False)
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2]
        raise DownloadError(f"pip could not download {requirement} ({last_line})")
    return next(folder.glob("*.whl"))


def _require_online() -> None:
    if is_offline():
        raise DownloadError(f"{OFFLINE_VARIABLE} forbids downloads")
