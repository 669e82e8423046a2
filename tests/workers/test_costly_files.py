"""Files that no header gives away, through real commands and a real server."""

import json
import os
import subprocess
import sys

import pytest

import passframe
from benchmarks.costly_files import much_memory, much_time, portrait
from passframe.common.errors import BadInputError
from tests.servers import Served
from tests.web.support import ask

TIGHT = {"PASSFRAME_DECODE_SECONDS": "1", "PASSFRAME_WORKER_MEMORY": "400"}


def command(*arguments, **options):
    words = [sys.executable, "-m", "passframe", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, env=os.environ | TIGHT, **options)


def test_a_batch_refuses_them_and_reads_the_rest_even_from_a_pipe(tmp_path):
    (tmp_path / "slow.pdf").write_bytes(much_time())

    done = command("check", "--json", tmp_path / "slow.pdf", "/dev/stdin", input=portrait())

    refused, read = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, refused["error"]["reason"]) == (2, "IMAGE_TOO_COSTLY")
    assert read["face"]


@pytest.mark.parametrize(
    "words", [["inspect"], ["export", "--format=dg2", "-o", "out"], ["verify", "large.pdf"]]
)
def test_a_command_for_one_photo_is_limited_too(tmp_path, words):
    (tmp_path / "large.pdf").write_bytes(much_memory())

    done = command(*words, "large.pdf", cwd=tmp_path)

    assert done.returncode == 2
    assert b"[IMAGE_TOO_COSTLY]" in done.stderr


def test_a_server_refuses_them_and_decodes_nothing_itself():
    with Served("detector", "analyzer", "web", "--workers=1", env=os.environ | TIGHT) as served:
        with pytest.raises(BadInputError, match="processor time"):
            passframe.check(much_time(), analyzer=served.address["analyzer"])
        assert ask(served, "POST", "/api/check?preview=true", much_memory()).reason == "IMAGE_TOO_COSTLY"

        with Served("web", f"--analyzer={served.address['analyzer']}") as page:
            assert not page.workers()
            assert ask(page, "POST", "/api/check?preview=true", portrait()).json["preview"]
            assert page.workers()
