"""`check --csv`: a row a photo, for a spreadsheet."""

from typing import TextIO

from passframe.cli.spreadsheet import Spreadsheet
from passframe.common.errors import PassframeError
from passframe.common.rules import DEFAULTS
from passframe.report_json import PROVENANCE, ReportJson, advice_in, problems_in

_STANDING = ("readiness", "child_rules", "marked_eyes")
_COLUMNS = (
    *("file", "verdict", "profile", "failed", "review", "not_assessed", "advice", "error"),
    *(f"{check}{ending}" for ending in ("", "_score", "_value") for check in DEFAULTS),
    *("problems", "advice_codes", *PROVENANCE),
    *(f"{check}.{measure}" for check, measures in DEFAULTS.items() for measure in measures),
    *_STANDING,
)


class CsvReport:
    def __init__(self, file: TextIO) -> None:
        self._sheet = Spreadsheet(file, _COLUMNS)

    def add(self, name: str, result: ReportJson | PassframeError) -> None:
        if isinstance(result, PassframeError):
            self._sheet.add({"file": name, "verdict": "error", "error": f"{result.reason}: {result}"})
        else:
            self._sheet.add({"file": name, **_cells(result)})


def _cells(report: ReportJson) -> dict[str, object]:
    problems = problems_in(report)
    advice = {code: text for finding in problems for code, text in advice_in(finding).items()}
    cells = {key: report[key] for key in ("verdict", "profile", *PROVENANCE, *_STANDING)}
    cells["problems"] = " ".join(report["problems"])
    cells["advice"], cells["advice_codes"] = " ".join(advice.values()), " ".join(advice)
    for column, outcome in (("failed", "fail"), ("review", "review"), ("not_assessed", "not_assessed")):
        cells[column] = " ".join(finding["check"] for finding in problems if finding["outcome"] == outcome)
    for finding in report["findings"]:
        check = finding["check"]
        cells[check] = finding["outcome"] if finding["required"] else "waived"
        cells[f"{check}_score"], cells[f"{check}_value"] = finding["score"], finding["value"]
        cells |= {f"{check}.{measure['name']}": measure["value"] for measure in finding["measures"]}
    return cells
