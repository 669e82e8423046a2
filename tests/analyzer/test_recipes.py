"""The recipes of docs/architecture.md, followed to the letter in a copy of the package."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import passframe
from tests.servers import Served
from tests.support import encoded, hopper, run
from tools.catalogues import updated

DOCS = Path(__file__).parents[2] / "docs"


def example(page, heading, language):
    section = (DOCS / page).read_text(encoding="utf-8").partition(heading)[2]
    return re.search(f"```{language}\n(.*?)```", section, re.S)[1]


def test_a_new_check_profile_and_language_reach_a_client_that_knows_none_of_them(tmp_path):
    copy = tmp_path / "newer" / "passframe"
    shutil.copytree(Path(passframe.__file__).parent, copy)
    (copy / "services/analyzer/checks/light/black_level.py").write_text(
        example("architecture.md", "## Adding a check", "python")
    )
    with (copy / "common/data/limits.toml").open("a") as limits:
        limits.write(example("architecture.md", "## Adding a check", "toml"))
    (copy / "common/data/profiles/badge.toml").write_text(
        example("profiles.md", "## Your own profile", "toml")
    )
    german = updated("de", "checks")
    german.find("One face").msgstr = "Ein Gesicht"
    (copy / "common/data/locale/de/LC_MESSAGES").mkdir(parents=True)
    german.save(str(copy / "common/data/locale/de/LC_MESSAGES/checks.po"))
    (photo := tmp_path / "veiled.jpg").write_bytes(encoded(hopper() // 2 + 127))
    newer = os.environ | {"PYTHONPATH": str(copy.parent)}
    command = [sys.executable, "-m", "passframe", "check", photo, "--json", "--profile=badge", "--lang=de"]

    own = json.loads(subprocess.run(command, env=newer, capture_output=True).stdout)
    with Served("detector", "analyzer", "--workers=1", env=newer) as served:
        reports = [
            "--csv",
            tmp_path / "out.csv",
            "--html",
            tmp_path / "out.html",
            "--overlay",
            tmp_path / "drawn",
        ]
        older = run("check", photo, "--analyzer", served.address["analyzer"], *reports)

    assert (own["profile"], own["findings"][0]["title"], "black_level" in own["problems"]) == (
        "badge",
        "Ein Gesicht",
        True,
    )
    assert (older.exit_code, "Move the lamp" in older.stdout) == (1, True)
    assert "veiling_glare" in (tmp_path / "out.csv").read_text(encoding="utf-8")
    assert '["Glare", "fail"]' in (tmp_path / "out.html").read_text(encoding="utf-8")
