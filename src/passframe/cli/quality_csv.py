"""`quality --csv`: OFIQ's names, order and separator, so that the two files join on `Filename`."""

from typing import IO

from passframe.cli.spreadsheet import Spreadsheet
from passframe.common.errors import PassframeError
from passframe.common.quality import COMPONENT_NAMES, Quality

_SCALAR = "{}.scalar"
_NOT_ASSESSED = -1  # OFIQ's scalar for it; the native value stays empty, where OFIQ writes 0
_COLUMNS = ("Filename", *COMPONENT_NAMES, *map(_SCALAR.format, COMPONENT_NAMES), "overall", "error")


class QualityCsv:
    def __init__(self, file: IO[str]) -> None:
        self._sheet = Spreadsheet(file, _COLUMNS, delimiter=";", bom=False)

    def add(self, name: str, result: Quality | PassframeError) -> None:
        row: dict[str, object] = dict.fromkeys(map(_SCALAR.format, COMPONENT_NAMES), _NOT_ASSESSED)
        if isinstance(result, PassframeError):
            row["error"] = f"{result.reason}: {result}"
        else:
            row["overall"] = result.overall
            for component in result.components:
                if component.value is not None:
                    row[component.name] = round(component.value, 6)
                    row[_SCALAR.format(component.name)] = component.score
        self._sheet.add(row | {"Filename": name})
