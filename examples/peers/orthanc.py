"""Debian's Orthanc, reachable only on loopback.

Orthanc 1.10 listens on every interface, so it runs in a network namespace of its own. This file, run as a
program in that namespace, starts it and relays to it from loopback sockets that were opened outside.
"""

import asyncio
import contextlib
import json
import socket
import ssl
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PROGRAM = Path("/usr/sbin/Orthanc")
_PLUGIN = Path("/usr/share/orthanc/plugins/libOrthancDicomWeb.so")
_HTTP_PORT, _DICOM_PORT = 8042, 4242  # inside the namespace


def is_installed() -> bool:
    return PROGRAM.exists() and _PLUGIN.exists()


@dataclass(frozen=True)
class Orthanc:
    http: str  # host:port, as is `dicom`
    dicom: str

    @property
    def web_address(self) -> str:
        return f"http://{self.http}/dicom-web"

    @property
    def dicom_address(self) -> str:
        return f"dicom://ORTHANC@{self.dicom}"


@contextlib.contextmanager
def running_orthanc(folder: Path, **settings: object) -> Iterator[Orthanc]:
    """`settings` are keys of Orthanc's configuration.

    If the folder holds https.pem, a key and its certificate, the relay serves HTTPS: Debian's Orthanc 1.10.1
    was seen to end at its first request under its own.
    """
    configuration = {
        "StorageDirectory": str(folder / "storage"),
        "Plugins": [str(_PLUGIN)],
        "HttpPort": _HTTP_PORT,
        "DicomPort": _DICOM_PORT,
        "DicomCheckCalledAet": True,
        "AuthenticationEnabled": False,
        "HttpThreadsCount": 4,
        "DicomWeb": {"Root": "/dicom-web/"},
    }
    (folder / "orthanc.json").write_text(json.dumps(configuration | settings))
    with socket.create_server(("127.0.0.1", 0)) as http, socket.create_server(("127.0.0.1", 0)) as dicom:
        descriptors = http.fileno(), dicom.fileno()
        command = [
            "unshare",
            "--map-root-user",
            "--net",
            sys.executable,
            "-I",
            __file__,
            *map(str, descriptors),
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, cwd=folder, pass_fds=descriptors, **pipes) as relay:
            if not relay.stdout.readline():
                raise RuntimeError(f"Orthanc did not start: see {folder / 'orthanc.log'}.")
            yield Orthanc(*(f"127.0.0.1:{listener.getsockname()[1]}" for listener in (http, dicom)))


async def _relay(descriptors: list[int]) -> None:
    """Until standard input closes."""
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with Path("orthanc.log").open("w") as log:
        # The variable stops DCMTK from holding each small answer back for 40 ms.
        orthanc = subprocess.Popen(
            [PROGRAM, "orthanc.json"], env={"TCP_NODELAY": "1"}, stdout=log, stderr=log
        )
    try:
        while "Orthanc has started" not in Path("orthanc.log").read_text():
            if orthanc.poll() is not None:
                return
            await asyncio.sleep(0.05)
        http, dicom = (socket.socket(fileno=descriptor) for descriptor in descriptors)
        await asyncio.start_server(_joiner(_HTTP_PORT), sock=http, ssl=_https_context())
        await asyncio.start_server(_joiner(_DICOM_PORT), sock=dicom)
        print("ready", flush=True)
        await asyncio.to_thread(sys.stdin.read)
    finally:
        orthanc.kill()
        orthanc.wait()


def _https_context() -> ssl.SSLContext | None:
    if not Path("https.pem").exists():
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("https.pem")
    return context


def _joiner(port: int):
    async def join(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        inner_reader, inner_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(_copy(reader, inner_writer), _copy(inner_reader, writer))

    return join


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while chunk := await reader.read(2**16):
            writer.write(chunk)
            await writer.drain()


if __name__ == "__main__":
    asyncio.run(_relay([int(argument) for argument in sys.argv[1:]]))
