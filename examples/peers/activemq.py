"""Debian's ActiveMQ on loopback, with its messages in a folder."""

import shutil
import socket
import subprocess
import time
from pathlib import Path

LIBRARIES = Path("/usr/share/activemq/lib")
# A small heap and a quick start. The last two stop it from looking up, and listening on, other interfaces.
_JAVA_OPTIONS = (
    "-Xmx128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xshare:auto -XX:-UsePerfData "
    "-Dactivemq.idgenerator.hostname=localhost -Dactivemq.idgenerator.localport=1"
)
_START_SECONDS = 120
_NO_DELAY = "?transport.tcpNoDelay=true"  # or a request waits 40 ms behind the last one's receipt


def is_installed() -> bool:
    return LIBRARIES.is_dir() and bool(shutil.which("java"))


class ActiveMq:
    """It keeps its ports and its messages when it is killed and started again."""

    def __init__(self, folder: Path, keystore: Path | None = None) -> None:
        """With a PKCS #12 `keystore`, whose password is "keystore", it also listens under TLS."""
        self._folder, self._keystore = folder, keystore
        self.port, self.tls_port = _free_port(), _free_port()
        self.url = f"stomp://127.0.0.1:{self.port}"
        self.tls_url = f"stomp+ssl://127.0.0.1:{self.tls_port}"

    def __enter__(self) -> "ActiveMq":
        self.start()
        return self

    def __exit__(self, *details: object) -> None:
        self.kill()

    def start(self) -> None:
        connectors, options = self.url + _NO_DELAY, _JAVA_OPTIONS.split()
        if self._keystore:
            connectors = f"{self.tls_url},{connectors}"
            options += [
                f"-Djavax.net.ssl.keyStore={self._keystore}",
                "-Djavax.net.ssl.keyStorePassword=keystore",
            ]
        broker = f"broker:({connectors})?useJmx=false&dataDirectory=activemq"
        main = "org.apache.activemq.console.command.ShellCommand"
        with (self._folder / "activemq.log").open("ab") as log:
            command = ["java", *options, "-cp", f"{LIBRARIES}/*", main, "start", broker]
            self._process = subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log)
        deadline = time.monotonic() + _START_SECONDS
        while not _is_listening(self.port):
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"ActiveMQ did not start:\n{Path(log.name).read_text()}")
            time.sleep(0.05)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
