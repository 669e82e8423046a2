"""Certificates that are replaced under running servers and clients."""

import shutil
import ssl

import pytest

import passframe
from passframe import Remote
from passframe.common.errors import UnavailableError
from tests.certificates import issue
from tests.servers import Served
from tests.support import encoded, hopper
from tests.web.support import ask

PHOTO = encoded(hopper())


def browser_with(files):
    context = ssl.create_default_context(cafile=files.ca)
    context.load_cert_chain(files.cert, files.key)
    return context


def test_a_new_authority_takes_over_with_no_restart_and_half_a_renewal_breaks_nothing(tmp_path):
    old, new, live = (issue(tmp_path / name) for name in ("old", "new", "live"))
    shutil.copytree(tmp_path / "old", tmp_path / "live", dirs_exist_ok=True)
    tls = "--tls-cert", live.cert, "--tls-key", live.key, "--tls-client-ca", live.ca, "--tls-ca", live.ca
    with Served("detector", "--workers=1", *tls) as detector:
        address = detector.address["detector"]
        with Served("analyzer", "web", "--workers=1", f"--detector={address}", *tls) as page:

            def check(files):
                return ask(page, "POST", "/api/check", PHOTO, tls=browser_with(files)).status

            def inspect(files):
                return passframe.inspect(
                    PHOTO, detector=Remote(address, None, files.ca, files.cert, files.key)
                )

            shutil.copy(new.cert, live.cert)
            assert check(old) == 200
            assert page.logged("certificates_not_reloaded")

            shutil.copytree(tmp_path / "new", tmp_path / "live", dirs_exist_ok=True)
            assert check(new) == 200  # on the analyzer's new connection to the detector
            assert detector.logged("certificates_reloaded")
            assert inspect(new).images
            with pytest.raises(ssl.SSLError):
                check(old)
            with pytest.raises(UnavailableError):
                inspect(old)
