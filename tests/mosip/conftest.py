import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12

from examples.peers import activemq
from examples.peers.mosip import DataShare
from tests.certificates import issue
from tests.servers import Served
from tests.support import lacking


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    return issue(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def broker(tmp_path_factory, tls):
    if not activemq.is_installed():
        lacking("Debian's activemq")
    folder = tmp_path_factory.mktemp("activemq")
    key = serialization.load_pem_private_key(tls.key.read_bytes(), None)
    certificate = x509.load_pem_x509_certificate(tls.cert.read_bytes())
    locked = serialization.BestAvailableEncryption(b"keystore")
    (folder / "keys.p12").write_bytes(
        pkcs12.serialize_key_and_certificates(b"broker", key, certificate, None, locked)
    )
    with activemq.ActiveMq(folder, folder / "keys.p12") as running:
        yield running


@pytest.fixture(scope="module")
def share():
    with DataShare() as running:
        yield running


@pytest.fixture(scope="module")
def gallery_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("mosip") / "gallery"


@pytest.fixture(scope="module")
def matcher(gallery_folder):
    with Served("detector", "matcher", "--workers=1", "--gallery", gallery_folder) as served:
        yield served
