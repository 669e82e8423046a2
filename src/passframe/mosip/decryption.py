"""Opens what the data share encrypts for a partner: AES-GCM, under a key that RSA-OAEP wraps."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from cryptography.exceptions import InvalidTag, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.serialization import pkcs12

from passframe.common.records.cbeff import decode_base64
from passframe.mosip.messages import FailureReason, RequestError
from passframe.mosip.settings import bad_setting

_SPLITTER = b"#KEY_SPLITTER#"
_SINCE_1_2 = b"VER_R2"
_ASSOCIATED_BYTES = 32
_NONCE_BYTES = 12
_OLD_NONCE_BYTES = (32, 16)  # up to MOSIP 1.1.5.5: by its specification, and by its mock ABIS
_OAEP = padding.OAEP(padding.MGF1(hashes.SHA256()), hashes.SHA256(), None)


def load_key(file: Path, password: str | None) -> RSAPrivateKey:
    """From a PEM file, or a PKCS #12 keystore."""
    secret = password.encode() if password else None
    key: object
    try:
        content = file.read_bytes()
        if b"-----BEGIN" in content:
            key = serialization.load_pem_private_key(content, secret)
        else:
            key = pkcs12.load_key_and_certificates(content, secret)[0]
    except (OSError, ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, RSAPrivateKey):
        remedy = "Give the partner's key as PEM or PKCS #12, and check --mosip-key-password."
        raise bad_setting("key", f"{file} holds no RSA private key that can be opened", remedy)
    return key


def decrypt(shared: bytes, keys: Sequence[RSAPrivateKey]) -> bytes:
    """Each key is tried, so that data for the old one still opens while a new one comes in."""
    with contextlib.suppress(ValueError):
        header, _, sealed = decode_base64(shared).partition(_SPLITTER)
        for key in keys:
            for nonce, text, associated in _layouts(header, sealed):
                with contextlib.suppress(ValueError, InvalidTag):
                    # The wrapped key ends the header, after the version and the certificate's hash.
                    session_key = key.decrypt(header[-key.key_size // 8 :], _OAEP)
                    return AESGCM(session_key).decrypt(nonce, text, associated)
    raise RequestError(FailureReason.NO_DATA, "NOT_DECRYPTED")


def _layouts(header: bytes, sealed: bytes) -> Iterator[tuple[bytes, bytes, bytes | None]]:
    """Each way in which `sealed` may hold its nonce, text and associated data."""
    if header.startswith(_SINCE_1_2):
        yield sealed[:_NONCE_BYTES], sealed[_ASSOCIATED_BYTES:], sealed[:_ASSOCIATED_BYTES]
        return
    for length in _OLD_NONCE_BYTES:
        yield sealed[-length:], sealed[:-length], None
