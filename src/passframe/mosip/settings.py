"""The `--mosip-*` options of `passframe serve`, which describes them."""

from dataclasses import dataclass, field
from pathlib import Path

from passframe.common.errors import SetupError


@dataclass(frozen=True)
class MosipSettings:
    broker: str
    broker_user: str | None
    broker_password: str | None = field(repr=False)
    request_queue: str
    response_queue: str
    origins: str | None
    auth_url: str | None
    app_id: str
    client_id: str | None
    secret_key: str | None = field(repr=False)
    key: tuple[Path, ...]
    key_password: str | None = field(repr=False)
    ca: Path | None
    concurrency: int
    fetch_timeout: float
    metrics_port: int


def bad_setting(option: str, cause: str, remedy: str) -> SetupError:
    return SetupError("BAD_MOSIP_SETTING", f"--mosip-{option} {cause}.", remedy)
