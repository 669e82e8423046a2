"""Stands in for MOSIP: its data share, its authentication service, and its side of the two queues."""

import base64
import json
import os
import queue
import socket
import threading
import uuid
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import stomp
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

AUTH_PATH = "/v1/authmanager/authenticate/clientidsecretkey"
CLIENT = {"appId": "regproc", "clientId": "abis-client", "secretKey": "the-client-secret"}


def new_key() -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(65537, 2048)


def encrypted(content: bytes, key: rsa.RSAPrivateKey, old_nonce_bytes: int = 0) -> bytes:
    """As MOSIP 1.2 shares it, or with `old_nonce_bytes` as 1.1 did."""
    session_key, thumbprint = os.urandom(32), os.urandom(32)
    oaep = padding.OAEP(padding.MGF1(hashes.SHA256()), hashes.SHA256(), None)
    header = thumbprint + key.public_key().encrypt(session_key, oaep)
    if old_nonce_bytes:
        nonce = os.urandom(old_nonce_bytes)
        sealed = AESGCM(session_key).encrypt(nonce, content, None) + nonce
    else:
        header, associated = b"VER_R2" + header, os.urandom(32)
        sealed = associated + AESGCM(session_key).encrypt(associated[:12], content, associated)
    return base64.urlsafe_b64encode(header + b"#KEY_SPLITTER#" + sealed).rstrip(b"=")


def request(operation: str, **fields: object) -> dict[str, object]:
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    common = {"id": f"mosip.abis.{operation}", "version": "1.1", "requestId": str(uuid.uuid4())}
    return common | {"requesttime": now} | fields


class DataShare(ThreadingHTTPServer):
    """`routes` maps a path to a function that answers it in some other way, given the handler."""

    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.key = new_key()
        self.files, self.uses_left, self.routes = {}, {}, {}
        self.token, self.sign_ins, self.asked = None, 0, []
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *details: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        """A caller may hang up."""

    def share(self, content: bytes, uses: int = 1000, key: rsa.RSAPrivateKey | None = None) -> str:
        path = f"/v1/datashare/get/{uuid.uuid4()}"
        self.files[path], self.uses_left[path] = encrypted(content, key or self.key), uses
        return self.origin + path

    def adapter_options(self, folder: Path) -> list[str]:
        """What `passframe serve mosip` must be told of this share."""
        pem = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        (folder / "partner.pem").write_bytes(self.key.private_bytes(*pem))
        return [
            f"--mosip-origins={self.origin}",
            f"--mosip-auth-url={self.origin}{AUTH_PATH}",
            f"--mosip-client-id={CLIENT['clientId']}",
            f"--mosip-secret-key={CLIENT['secretKey']}",
            f"--mosip-key={folder / 'partner.pem'}",
            "--mosip-metrics-port=0",
        ]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: DataShare

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path != AUTH_PATH or body["request"] != CLIENT:
            return self.fail("KER-ATH-026", "Unable to authenticate")
        self.server.sign_ins += 1
        self.server.token = uuid.uuid4().hex
        return self.answer(
            b'{"errors": null}', **{"Set-Cookie": f"Authorization={self.server.token}; Path=/"}
        )

    def do_GET(self) -> None:
        share = self.server
        share.asked.append(self.path)
        if route := share.routes.get(self.path):
            return route(self)
        if not share.token or self.headers["cookie"] != f"Authorization={share.token}":
            return self.fail("KER-ATH-401", "Authentication Failed")
        if not self.path.startswith("/v1/datashare/"):
            return self.answer(b"Not Found", 404)
        if self.path not in share.files:
            return self.fail("DAT-SER-006", "Data share not found")
        if not share.uses_left[self.path]:
            return self.fail("DAT-SER-006", "Data share usage expired")
        share.uses_left[self.path] -= 1
        return self.answer(share.files[self.path])

    def fail(self, code: str, message: str) -> None:
        self.answer(json.dumps({"errors": [{"errorCode": code, "message": message}]}).encode())

    def answer(self, body: bytes, status: int = 200, **headers: str) -> None:
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *details: object) -> None:
        pass


class Queues:
    """Sends requests, and collects the answers. `name` sets a pair of queues apart from any other."""

    def __init__(self, port: int, name: str = "abis", as_bytes: bool = False) -> None:
        self.as_bytes = as_bytes
        self._requests, self._responses = f"mosip-to-{name}", f"{name}-to-mosip"
        self.adapter_options = [
            f"--mosip-request-queue={self._requests}",
            f"--mosip-response-queue={self._responses}",
        ]
        self._frames, self._receipts = queue.Queue(), threading.Semaphore(0)
        self._stomp = stomp.Connection12([("127.0.0.1", port)], auto_content_length=False)
        self._stomp.set_listener("mosip", self)
        self._stomp.connect(wait=True)
        self._stomp.transport.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def __enter__(self) -> "Queues":
        return self

    def __exit__(self, *details: object) -> None:
        self._stomp.disconnect()

    def listen(self) -> "Queues":
        self._stomp.subscribe(f"/queue/{self._responses}", "answers")
        return self

    def send(self, message: dict[str, object] | bytes) -> None:
        """Returns once the broker has stored it."""
        body = message if isinstance(message, bytes) else json.dumps(message).encode()
        length = {"content-length": len(body)} if self.as_bytes else {}
        self._stomp.send(
            f"/queue/{self._requests}", body, headers={"persistent": "true", "receipt": "0", **length}
        )
        if not self._receipts.acquire(timeout=120):
            raise TimeoutError("The broker gave no receipt.")

    def receive(self, seconds: float = 120) -> dict[str, object]:
        frame = self._frames.get(timeout=seconds)
        if ("content-length" in frame.headers) != self.as_bytes:
            raise TypeError("MOSIP reads only the kind of message that it sends.")
        return json.loads(frame.body)

    def ask(self, message: dict[str, object] | bytes) -> dict[str, object]:
        self.send(message)
        return self.receive()

    def on_message(self, frame: object) -> None:
        self._frames.put(frame)

    def on_receipt(self, frame: object) -> None:
        self._receipts.release()
