"""Where a running service is, and how to be let in."""

from dataclasses import dataclass, field
from pathlib import Path

from passframe.common.errors import BadInputError


@dataclass(frozen=True)
class Remote:
    """A running service, and how to be let in. Giving any TLS file turns TLS on.

    Attributes:
        address: "host:port", or any gRPC target such as "dns:///detector:50051".
        token: A bearer token.
        tls_ca: Who signed the server's certificate.
        tls_cert: This side's certificate, for mutual TLS.
        tls_key: That certificate's private key.
        timeout: Seconds for one call.
        on_behalf_of: For the gallery's journal, such as the clerk for whom this program calls.
    """

    address: str
    token: str | None = field(default=None, repr=False)
    tls_ca: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    timeout: float = 60.0
    on_behalf_of: str = field(default="", compare=False)  # all clerks share a connection

    def __post_init__(self) -> None:
        if ":" not in self.address:  # gRPC would dial port 443
            cause = f"The address {self.address!r} has no port."
            raise BadInputError("BAD_ADDRESS", cause, "Give it as host:port, such as 127.0.0.1:50052.")

    @classmethod
    def of(cls, remote: "str | Remote") -> "Remote":
        return cls(remote) if isinstance(remote, str) else remote
