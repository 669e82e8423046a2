"""Where a DICOM archive is, and how to be let in."""

import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

from passframe.common.errors import BadInputError, UnavailableError

_WEB_SCHEMES = ("http", "https")
_DIMSE_PORTS = {"dicom": 104, "dicom+tls": 2762}  # as IANA registers them
_AE_TITLE = re.compile(r"(?=.*\S)[ -\[\]-~]{1,16}")  # printable ASCII without the backslash


@dataclass(frozen=True)
class Archive:
    """A DICOM archive.

    Attributes:
        address: `dicom://AET@host:port`, `dicom+tls://AET@host:port`, or the URL of a DICOMweb root.
        user: With `password`, for HTTP basic authentication or DICOM's user identity.
        password: The user's password.
        token: A bearer token, for DICOMweb.
        tls_ca: Who signed the archive's certificate. Without it, the system's CAs are trusted.
        tls_cert: This side's certificate, for mutual TLS.
        tls_key: That certificate's private key.
        calling_title: This side's application entity title, for C-STORE.
        timeout: Seconds for one request.
    """

    address: str
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    tls_ca: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    calling_title: str = "PASSFRAME"
    timeout: float = 30.0

    def __post_init__(self) -> None:
        if not self._is_well_formed():
            # The address is not quoted, since it may hold a password.
            remedy = (
                "Write dicom://AET@host:port, dicom+tls://AET@host:port or a DICOMweb URL. "
                "A title has 1 to 16 characters, and credentials have options of their own."
            )
            raise BadInputError("BAD_ADDRESS", "The archive's address or a title cannot be used.", remedy)
        if (self.tls_ca or self.tls_cert) and not self.uses_tls:
            cause = "TLS files were given, but the address is not one for TLS."
            raise BadInputError("BAD_TLS_FILES", cause, "Begin it with dicom+tls:// or https://.")
        if self.token and not (self.is_web and self.token.isascii() and self.token.strip().isprintable()):
            cause = "A token is one line of ASCII, and only for DICOMweb."
            raise BadInputError("BAD_CREDENTIALS", cause, "Copy it again, or give a user and password.")

    @classmethod
    def of(cls, archive: "str | Archive") -> "Archive":
        """The archive itself, or one at that address with no credentials."""
        return cls(archive) if isinstance(archive, str) else archive

    @property
    def is_web(self) -> bool:
        """Whether it speaks DICOMweb, as against DICOM's own protocol."""
        return self._url.scheme in _WEB_SCHEMES

    @property
    def uses_tls(self) -> bool:
        """Whether the address asks for TLS."""
        return self._url.scheme in ("https", "dicom+tls")

    @property
    def called_title(self) -> str:
        """The archive's application entity title."""
        return unquote(self._url.username or "")

    @property
    def host_and_port(self) -> tuple[str, int]:
        """Where a C-STORE goes."""
        return str(self._url.hostname), self._url.port or _DIMSE_PORTS[self._url.scheme]

    @property
    def _url(self) -> SplitResult:
        return urlsplit(self.address)

    def _is_well_formed(self) -> bool:
        try:
            url = self._url
            if not url.hostname or url.port == 0 or url.password is not None or url.query or url.fragment:
                return False
        except ValueError:
            return False
        if self.is_web:
            return url.username is None and self.address.isprintable()
        titles = self.called_title, self.calling_title
        return url.scheme in _DIMSE_PORTS and all(map(_AE_TITLE.fullmatch, titles))


def tls_context(archive: Archive) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=archive.tls_ca)
        if archive.tls_cert:
            context.load_cert_chain(archive.tls_cert, archive.tls_key, password="")
    except OSError as error:
        cause = f"A TLS file cannot be used: {error}."
        raise BadInputError("BAD_TLS_FILES", cause, "Give PEM files, and a key with no password.") from error
    return context


def unreachable(archive: Archive, why: str) -> UnavailableError:
    cause = f"The archive at {archive.address} cannot be reached: {why}."
    remedy = "Check the address and the TLS files, and that the archive is running."
    return UnavailableError("ARCHIVE_UNREACHABLE", cause, remedy)


def refused_file(why: str) -> BadInputError:
    remedy = (
        "If it is compressed, try exporting it with `--codec uncompressed`. Otherwise see the archive's log."
    )
    return BadInputError("ARCHIVE_REFUSED_FILE", f"The archive did not store the file: {why}.", remedy)
