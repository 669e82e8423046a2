"""Real `passframe serve` processes on free loopback ports."""

import json
import subprocess
import sys
import threading
import urllib.request
from pathlib import Path

import psutil
from prometheus_client.parser import text_string_to_metric_families

from passframe.common.processes import own_memory

FREE_PORTS = [
    f"--{name}-{kind}-port=0" for name in ("detector", "analyzer", "matcher") for kind in ("grpc", "metrics")
] + ["--http-port=0"]


class Served:
    """`with Served("detector") as served:` gives `served.address["detector"]` once it is ready.

    With no tokens file, `link` is the page's printed link, and `token[service]` is what the server made.
    """

    def __init__(self, *arguments, env=None, program=(sys.executable, "-m", "passframe", "serve")):
        command = [*program, *FREE_PORTS, *map(str, arguments)]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env)
        self.lines, self.address, self.metrics_address = [], {}, {}
        self.link, self.token = None, {}
        self._settled = threading.Event()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stderr:
            self.lines.append(line)
            entry = json.loads(line) if line.startswith("{") else {}
            if entry.get("event") == "serving":
                self.address[entry["service"]] = entry.get("grpc") or entry.get("http")
                self.metrics_address[entry["service"]] = entry.get("metrics")
                self._note_token(entry)
            elif entry.get("event") == "ready":
                self._settled.set()
        self._settled.set()

    def _note_token(self, entry):
        if entry.get("token_file"):
            self.token[entry["service"]] = Path(entry["token_file"]).read_text().strip()
        if "url" in entry:
            self.link = entry["url"]
            self.token["web"] = self.link.partition("#token=")[2]

    def as_owner(self, service):
        """The header, or gRPC metadata, with the token that the server made for itself, if it did."""
        token = self.token.get(service)
        return (("authorization", f"Bearer {token}"),) if token else ()

    def __enter__(self):
        if not (self._settled.wait(240) and self.logged("ready")):
            self.process.kill()
            raise AssertionError(f"the server did not start:\n{''.join(self.lines)}")
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.wait()

    def workers(self):
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if child.status() != psutil.STATUS_ZOMBIE]

    def memory_mb(self):
        """Of the main process, without its workers."""
        return own_memory(psutil.Process(self.process.pid)) / 1e6

    def wait(self):
        """The exit status."""
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()
            self._reader.join(10)

    def logged(self, event):
        entries = (json.loads(line) for line in list(self.lines) if line.startswith("{"))
        return [entry for entry in entries if entry["event"] == event]

    def metrics_text(self, service):
        with urllib.request.urlopen(f"http://{self.metrics_address[service]}/metrics", timeout=30) as page:
            return page.read().decode()

    def metric(self, service, name, /, **labels):
        """The sum of the samples that carry these labels."""
        families = text_string_to_metric_families(self.metrics_text(service))
        samples = (sample for family in families for sample in family.samples)
        return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())
