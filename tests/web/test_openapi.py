"""The server does what its OpenAPI description says, by Schemathesis."""

import os
import subprocess
import sys

import pytest
import schemathesis

from tests.records.samples import portrait_file
from tests.web.support import ask

EXAMPLES = os.environ.get("PASSFRAME_API_EXAMPLES", "4")  # for each operation
# No schema can say that bytes must show a face, or that marked eyes must lie inside them.
SETTINGS = """
[checks.positive_data_acceptance]
expected-statuses = ["2xx", "400", "404", "409"]
"""


def url_of(served):
    return f"http://{served.address['web']}/openapi.json"


def test_schemathesis_finds_nothing(served, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(SETTINGS)
    command = [sys.executable, "-m", "schemathesis.cli", "run", url_of(served), "--checks=all", "--seed=1"]
    options = [
        f"--max-examples={EXAMPLES}",
        "--suppress-health-check=all",
        "--phases=examples,coverage,fuzzing",
    ]
    token = "--header=Authorization: " + dict(served.as_owner("web"))["authorization"]

    done = subprocess.run([*command, *options, token], cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert "No issues found" in done.stdout or " passed" in done.stdout


@pytest.mark.parametrize(
    ("path", "query"),
    [
        ("/api/check", {"crop": "true", "preview": "true"}),
        ("/api/crop", {}),
        ("/api/export", {}),
        ("/api/enroll", {}),
        ("/api/identify", {}),
    ],
)
def test_the_answers_to_a_real_photo_fit_the_description(served, path, query):
    headers = dict(served.as_owner("web")) | {"Passframe-Id": "described"}
    operation = schemathesis.openapi.from_url(url_of(served))[path]["POST"]
    case = operation.Case(body=portrait_file(), media_type="application/octet-stream", query=query)

    response = case.call(headers=headers)

    ask(served, "DELETE", "/api/person", headers=headers)
    assert response.status_code == 200
    operation.validate_response(response, case=case)
    declared = operation.definition.raw["responses"]["200"]["headers"]
    assert {name.lower() for name in declared} == {
        name for name in response.headers if name.startswith("passframe-")
    }
