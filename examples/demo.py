"""Starts the three services apart, sends portraits through them, and stops them.

Run it with `make demo`, or `make demo PHOTO=me.jpg`.
"""

import json
import subprocess
import sys
import tempfile
import threading
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
from matplotlib import cbook
from PIL import Image
from prometheus_client.parser import text_string_to_metric_families
from skimage import data

import passframe
from passframe.cli.findings import print_report
from passframe.common.model_files import fetch_models
from passframe.common.photo import decode, read_photo
from passframe.common.records import unwrap
from passframe.report_json import report_json

OUT = Path("out/demo")
BADGE = Path(__file__).with_name("badge.toml")


@contextmanager
def service(name: str, *options: str) -> Iterator[dict[str, str]]:
    """Gives its "serving" log line, which holds the addresses that it took."""
    free_ports = [
        f"--{name}-{kind}-port=0" for kind in ("metrics", "grpc") if (name, kind) != ("mosip", "grpc")
    ]
    command = [sys.executable, "-m", "passframe", "serve", name, "--workers=1", *free_ports, *options]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        assert process.stderr
        for line in process.stderr:
            if '"serving"' in line:
                threading.Thread(
                    target=process.stderr.read, daemon=True
                ).start()  # a full pipe would stall it
                addresses = json.loads(line)
                print(f"  {name:<9} gRPC {addresses.get('grpc', '-'):<15}   metrics {addresses['metrics']}")
                yield addresses
                return
            sys.stderr.write(line)
        sys.exit(f"The {name} did not start.")
    finally:
        process.terminate()
        process.wait()


def portraits() -> dict[str, Path]:
    """Two public-domain portraits, and the user's own."""
    Image.fromarray(data.astronaut()).save(OUT / "collins.png")
    found = {
        "collins": OUT / "collins.png",
        "hopper": Path(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)),
    }
    return found | ({"yours": Path(sys.argv[1])} if sys.argv[1:] else {})


def disguised(photo: Path) -> np.ndarray:
    """The same photo as a second application might bring it: smaller, tilted and darker."""
    image = Image.fromarray(decode(unwrap(read_photo(photo)), 1000)[1].pixels)
    smaller = image.resize((image.width * 4 // 5, image.height * 4 // 5))
    return np.asarray(smaller.rotate(7, Image.Resampling.BICUBIC).point(lambda level: 0.8 * level))


def print_latencies(address: str) -> None:
    with urllib.request.urlopen(f"http://{address}/metrics") as page:
        families = list(text_string_to_metric_families(page.read().decode()))
    for family in families:
        if family.name in ("passframe_request_seconds", "passframe_identify_seconds"):
            sums, counts = ([s for s in family.samples if s.name.endswith(end)] for end in ("_sum", "_count"))
            for total, count in zip(sums, counts, strict=True):
                if count.value:
                    what = " ".join(sorted(total.labels.values(), reverse=True))
                    print(f"  {family.name:<28}{what:<20}{1000 * total.value / count.value:6.1f} ms")


def run(stack: ExitStack) -> None:
    fetch_models()
    print("Starting the services")
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    detector = stack.enter_context(service("detector"))
    analyzer = stack.enter_context(service("analyzer", "--detector", detector["grpc"]))
    # New galleries get `resnet` unless told otherwise. The papers' method needs no second download.
    gallery_options = "--gallery", folder, "--encoder", "eigenface"
    matcher = stack.enter_context(service("matcher", "--detector", detector["grpc"], *gallery_options))
    photos = portraits()

    print("\nVerdicts on the ICAO crop (neither sample was taken for a passport)")
    for name, photo in photos.items():
        print_report(name, report_json(passframe.check(photo, crop=True, analyzer=analyzer["grpc"])))

    print("\nThe first photo under examples/badge.toml, which allows a smile, a small face and a backdrop")
    as_badge = passframe.check(photos["collins"], BADGE, crop=True, analyzer=analyzer["grpc"])
    print_report("collins", report_json(as_badge))

    print("\nToken images")
    gallery = passframe.Gallery(matcher=matcher["grpc"])
    for name, photo in photos.items():
        passframe.crop(photo, "token", detector=detector["grpc"]).save(token := OUT / f"{name}-token.jpg")
        gallery.enroll(photo, name)
        print(f"  {token}")

    name, photo = list(photos.items())[-1]
    print(f"\nSearching the {len(photos)} enrolled people for an altered copy of {name}, by eigenfaces")
    for result in gallery.identify_in_stages(disguised(photo)):
        nearest = [f"{c.id} at {c.distance:.2f} ({c.decision.replace('_', ' ')})" for c in result.candidates]
        print(f"  {'final' if result.final else 'preliminary':<12}{result.decision:<9}{'; '.join(nearest)}")

    print("\nMean latency, from each service's /metrics")
    for addresses in (detector, analyzer, matcher):
        print_latencies(addresses["metrics"])


if __name__ == "__main__":
    OUT.mkdir(parents=True, exist_ok=True)
    try:
        with ExitStack() as running:
            run(running)
    except passframe.PassframeError as error:
        sys.exit(f"Error: {error}")
    print("\nThe services have stopped.")
