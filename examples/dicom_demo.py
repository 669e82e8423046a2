"""Stores two portraits in Debian's Orthanc, one by each protocol, and fetches them to verify them.

Run it with `make demo-dicom`, after `apt install orthanc orthanc-dicomweb`.
"""

import sys
import tempfile
from pathlib import Path

import passframe
from examples.peers import orthanc
from examples.portraits import public_portraits
from passframe import dicom


def run(archive: orthanc.Orthanc) -> None:
    portraits = public_portraits()
    addresses = archive.dicom_address, archive.web_address
    for (name, photo), address in zip(portraits.items(), addresses, strict=True):
        export = passframe.export(photo, "dicom", subject={"id": name, "name": name.title()}, pad=True)
        dicom.send(export.content, address)
        print(f"Stored {name} at {address}")
    for name in portraits:
        [fetched] = dicom.fetch(name, archive.web_address)
        print(f"Fetched the photo of {name}, from the study of {fetched.study_date}")
        for other, photo in portraits.items():
            verification = passframe.verify(fetched.content, photo, encoder="eigenface")
            print(f"  against {other}: {verification.decision}")


if __name__ == "__main__":
    if not orthanc.is_installed():
        sys.exit("This needs Debian's packages orthanc and orthanc-dicomweb.")
    with tempfile.TemporaryDirectory() as folder, orthanc.running_orthanc(Path(folder)) as running:
        run(running)
