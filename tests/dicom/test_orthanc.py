"""`passframe dicom` against Debian's Orthanc."""

import io
import json
import socket
import uuid
from functools import cache

import httpx
import numpy as np
import pydicom
import pytest

import passframe
from examples import dicom_demo
from examples.peers import orthanc as peer
from passframe import PassframeError, dicom
from passframe.dicom import Archive
from tests.certificates import issue
from tests.dicom.files import reason, small
from tests.records.samples import pixels_of, portrait_file, thumbnail
from tests.support import encoded, lacking, run

PASSWORD = "a-password-for-the-archive"


def started(folder, **settings):
    if not peer.is_installed():
        lacking("Debian's orthanc and orthanc-dicomweb")
    return peer.running_orthanc(folder, **settings)


@pytest.fixture(scope="module")
def orthanc(tmp_path_factory):
    with started(tmp_path_factory.mktemp("orthanc")) as running:
        yield running


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    return issue(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def guarded(tmp_path_factory, tls):
    """DICOMweb needs TLS and a password. C-STORE needs a client certificate, and plain pixels."""
    folder = tmp_path_factory.mktemp("guarded")
    (folder / "https.pem").write_bytes(tls.key.read_bytes() + tls.cert.read_bytes())
    with started(
        folder,
        AuthenticationEnabled=True,
        RegisteredUsers={"clerk": PASSWORD},
        DicomTlsEnabled=True,
        DicomTlsCertificate=str(tls.cert),
        DicomTlsPrivateKey=str(tls.key),
        DicomTlsTrustedCertificates=str(tls.ca),
        AcceptedTransferSyntaxes=["1.2.840.10008.1.2"],
    ) as running:
        yield running


@pytest.fixture(params=["dicom_address", "web_address"])
def address(request, orthanc):
    return getattr(orthanc, request.param)


@pytest.fixture
def patient():
    return uuid.uuid4().hex


@cache
def exported(codec):
    return passframe.export(portrait_file(), "dicom", codec=codec, subject={"id": "A1"}).content


def changed(content, **attributes):
    dataset, file = pydicom.dcmread(io.BytesIO(content)), io.BytesIO()
    dataset.update({"SOPInstanceUID": pydicom.uid.generate_uid(), **attributes})
    dataset.file_meta.MediaStorageSOPInstanceUID = dataset.SOPInstanceUID
    dataset.save_as(file)
    return file.getvalue()


def listed(orthanc, path, **query):
    return httpx.get(f"http://{orthanc.http}/{path}", params=query, trust_env=False).json()


@pytest.mark.parametrize("codec", ["jpeg", "jpeg2000", "jpeg2000-lossless", "uncompressed"])
def test_a_photo_comes_back_with_the_same_pixels(orthanc, address, patient, codec):
    sent = changed(exported(codec), PatientID=patient)

    dicom.send(sent, address)

    [fetched] = dicom.fetch(patient, orthanc.web_address)
    assert np.array_equal(pixels_of(fetched.content), pixels_of(sent))
    assert (
        pydicom.dcmread(io.BytesIO(fetched.content)).PixelData == pydicom.dcmread(io.BytesIO(sent)).PixelData
    )


def test_two_people_stay_apart_even_if_no_id_was_given(orthanc, address):
    before = len(listed(orthanc, "patients"))

    stored = list(
        dicom.send_many([small(None, name="Hopper^Grace"), small(None, name="Collins^Eileen")], address)
    )

    assert len(listed(orthanc, "patients")) == before + 2
    for instance in stored:
        assert [photo.uid for photo in dicom.fetch(instance.patient_id, orthanc.web_address)] == [
            instance.uid
        ]


def test_a_bad_file_is_never_sent_and_stops_no_other(orthanc, address, patient, tmp_path):
    files = {
        "a.dcm": changed(small("A1"), PatientID=" "),
        "b.jpg": encoded(thumbnail()),
        "c.dcm": small(patient)[:300],
        "d.dcm": small(patient),
        "e.dcm": small(patient, "uncompressed"),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    before = len(listed(orthanc, "instances"))

    result = run("dicom", "send", tmp_path, "--to", address, "--json")

    outcomes = [
        line.get("status") or line["error"]["reason"] for line in map(json.loads, result.stdout.splitlines())
    ]
    assert outcomes == ["NO_PATIENT_ID", "NOT_DICOM", "UNREADABLE_RECORD", "stored", "stored"]
    assert (result.exit_code, len(listed(orthanc, "instances"))) == (2, before + 2)


def test_sending_twice_stores_once(orthanc, address, patient):
    content = small(patient)

    list(dicom.send_many([content, content], address))

    assert len(dicom.fetch(patient, orthanc.web_address)) == 1


def test_photos_join_an_order_that_a_search_by_date_finds(orthanc, patient):
    order = {"study_uid": "2.25.77", "study_date": "1999-12-31", "accession_number": "N-77"}

    list(dicom.send_many([small(patient, **order), small(patient, **order)], orthanc.dicom_address))

    [study] = listed(orthanc, "dicom-web/studies", StudyDate="19991231", AccessionNumber="N-77")
    assert study["00201208"]["Value"] == [2]  # its number of instances


@pytest.mark.parametrize("id", ["W*", "W?", "W1,W2", "W&x=1 #", "Wé", "W 12/3"])
def test_an_id_is_text_and_finds_nobody_elses_photo(orthanc, id):
    list(dicom.send_many([small("W1"), small("W2"), small(id)], orthanc.web_address))

    assert [photo.patient_id for photo in dicom.fetch(id, orthanc.web_address)] == [id]


def test_an_id_that_the_archive_cannot_spell_names_the_setting_to_change(orthanc):
    dicom.send(small("李123"), orthanc.web_address)

    with pytest.raises(PassframeError, match="DefaultEncoding"):
        dicom.fetch("李123", orthanc.web_address)


def test_one_id_from_two_issuers_is_not_taken_for_one_person(orthanc, patient):
    list(
        dicom.send_many([small(patient, id_issuer=name) for name in ("North", "South")], orthanc.web_address)
    )

    assert reason(dicom.fetch, patient, orthanc.web_address) == "AMBIGUOUS_PATIENT"
    assert [photo.issuer for photo in dicom.fetch(patient, orthanc.web_address, issuer="South")] == ["South"]


def test_all_photographs_come_oldest_first_and_no_other_image(orthanc, patient, monkeypatch):
    monkeypatch.setattr("passframe.dicom.patient_photos._PAGE", 2)
    photos = [small(patient, study_date=f"{year}-01-01") for year in (2020, 2001, 2010)]
    list(dicom.send_many([*photos, changed(small(patient), Modality="CR")], orthanc.web_address))

    assert [photo.study_date[:4] for photo in dicom.fetch(patient, orthanc.web_address)] == [
        "2001",
        "2010",
        "2020",
    ]
    assert reason(dicom.fetch, "nobody", orthanc.web_address) == "NO_PHOTOS"


def test_a_fetched_photo_is_verified_and_no_other_person_joins_its_folder(orthanc, patient, tmp_path):
    list(dicom.send_many([changed(exported("jpeg"), PatientID=patient), small("other")], orthanc.web_address))
    fetch = "dicom", "fetch", "--from", orthanc.web_address, "-o", tmp_path / "photos", "--patient-id"

    [path] = run(*fetch, patient).stdout.splitlines()

    assert passframe.verify(path, portrait_file()).decision == "match"
    assert run(*fetch, patient).exit_code == 0
    assert "holds other files" in run(*fetch, "other").stderr


@pytest.mark.parametrize("form", ["dicom://ORTHANC@{}", "http://{}/dicom-web"])
@pytest.mark.parametrize("listens", [False, True], ids=["closed", "silent"])
def test_an_archive_that_cannot_be_reached_gives_a_clear_error(tmp_path, form, listens):
    (tmp_path / "a.dcm").write_bytes(small("A1"))
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        address = form.format(f"127.0.0.1:{port.getsockname()[1]}")

        result = run("dicom", "send", tmp_path / "a.dcm", "--to", address, "--dicom-timeout", 0.3)

    assert result.exit_code == 2
    assert result.stderr.startswith(f"Error: The archive at {address} cannot be reached")


def test_a_wrong_title_or_root_is_named(orthanc):
    with pytest.raises(PassframeError, match="Called AE title not recognised"):
        dicom.send(small("A1"), f"dicom://OTHER@{orthanc.dicom}")
    with pytest.raises(PassframeError, match=r"404 Not Found\. Check that the URL is its DICOMweb root"):
        dicom.send(small("A1"), f"http://{orthanc.http}/elsewhere")


def test_dicomweb_under_tls_needs_the_ca_and_the_password(guarded, tls, patient):
    address = f"https://{guarded.http}/dicom-web"
    archive = Archive(address, "clerk", PASSWORD, tls_ca=tls.ca)

    dicom.send(small(patient), archive)

    assert len(dicom.fetch(patient, archive)) == 1
    assert reason(dicom.fetch, patient, Archive(address, "clerk", PASSWORD)) == "ARCHIVE_UNREACHABLE"
    assert (
        reason(dicom.fetch, patient, Archive(address, "clerk", "wrong", tls_ca=tls.ca)) == "ARCHIVE_REFUSED"
    )


def test_c_store_under_mutual_tls_and_an_encoding_that_is_refused(guarded, tls, patient):
    address = f"dicom+tls://ORTHANC@{guarded.dicom}"
    archive = Archive(address, tls_ca=tls.ca, tls_cert=tls.cert, tls_key=tls.key)

    refused, stored = dicom.send_many([small(patient), small(patient, "uncompressed")], archive)

    assert (refused.reason, stored.patient_id) == ("ARCHIVE_REFUSED_FILE", patient)
    assert "--codec uncompressed" in refused.remedy
    for distrustful in (
        Archive(address, tls_ca=tls.ca),
        Archive(address, tls_cert=tls.cert, tls_key=tls.key),
    ):
        assert reason(dicom.send, small(patient, "uncompressed"), distrustful) == "ARCHIVE_UNREACHABLE"


def test_credentials_stay_out_of_messages_and_logs(guarded, tls, tmp_path, caplog):
    (tmp_path / "a.dcm").write_bytes(small("A1"))
    send = "dicom", "send", tmp_path / "a.dcm", "--dicom-tls-ca", tls.ca
    caplog.set_level("DEBUG")

    results = [
        run(*send, "--to", f"https://clerk:{PASSWORD}@{guarded.http}/dicom-web"),
        run(*send, "--to", f"https://{guarded.http}/dicom-web", "--dicom-token", PASSWORD),
        run(*send, "--to", f"dicom+tls://X@{guarded.dicom}", "--dicom-user", "x",
            "--dicom-password", PASSWORD, "--dicom-tls-cert", tls.cert, "--dicom-tls-key", tls.key),
    ]  # fmt: skip

    assert [result.exit_code for result in results] == [2, 2, 2]
    assert PASSWORD not in "".join(result.output for result in results) + caplog.text
    assert PASSWORD not in repr(Archive("https://pacs.example", "clerk", PASSWORD, PASSWORD))


def test_the_demo_finds_each_person_again(orthanc, capsys):
    dicom_demo.run(orthanc)

    decisions = [line.split()[-1] for line in capsys.readouterr().out.splitlines() if "against" in line]
    assert decisions == ["match", "no_match", "no_match", "match"]
