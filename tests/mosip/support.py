"""A matcher, a broker and a data share, with an adapter between them."""

import itertools
import urllib.error
import urllib.request
from functools import cache

import numpy as np
from PIL import Image

from examples.peers.mosip import Queues, request
from passframe.common import records
from passframe.common.record import Declared
from tests.servers import Served
from tests.support import astronaut, encoded, hopper

_NAMES = map(str, itertools.count())


def cbeff_of(pixels, kind="JPEG"):
    height, width = pixels.shape[:2]
    return records.write(
        "cbeff", Declared(codec=kind.lower(), width=width, height=height), encoded(pixels, kind)
    )


@cache
def face(person):
    """Small, since every insert costs a detection. The toolkit's faces are JPEG 2000 too."""
    pixels = {"grace": hopper()[40:440, 80:440], "eileen": astronaut()[20:240, 120:330]}[person]
    small = np.asarray(Image.fromarray(pixels).resize((150, 160)))
    return cbeff_of(small, "JPEG2000" if person == "grace" else "JPEG")


class Site:
    """One pair of queues, and what an adapter needs to serve them."""

    def __init__(self, broker, share, matcher, folder, as_bytes=False):
        self.broker, self.share, self.name, self.as_bytes = broker, share, next(_NAMES), as_bytes
        self.connect()
        self.options = [
            f"--matcher={matcher.address['matcher']}",
            f"--mosip-broker={broker.url}",
            *share.adapter_options(folder),
            *self.queues.adapter_options,
        ]

    def connect(self):
        self.queues = Queues(self.broker.port, self.name, self.as_bytes)

    def adapter(self, *options):
        return Served("mosip", *self.options, *options)

    def insert(self, id, content=None, **sharing):
        url = self.share.share(face("grace") if content is None else content, **sharing)
        return request("insert", referenceId=id, referenceURL=url)

    def outcome(self, message):
        return outcome_of(self.queues.ask(message))


def identify(id, among=None, **fields):
    gallery = among and {"referenceIds": [{"referenceId": other} for other in among]}
    return request("identify", referenceId=id, referenceUrl="", gallery=gallery, **fields)


def outcome_of(answer):
    """A failure's number, the sorted ids of the candidates, a count, or "ok"."""
    if answer["returnValue"] == "2":
        return int(answer["failureReason"])
    if "candidateList" in answer:
        return sorted(candidate["referenceId"] for candidate in answer["candidateList"]["candidates"])
    return answer.get("count") or answer.get("jobscount") or "ok"


def is_healthy(adapter):
    try:
        with urllib.request.urlopen(f"http://{adapter.metrics_address['mosip']}/health", timeout=30):
            return True
    except urllib.error.HTTPError:
        return False
