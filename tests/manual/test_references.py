"""The manual's lists of reasons, checks and Python names are those of the code."""

import ast
import inspect
import re

import passframe
from passframe import dicom
from passframe.common import errors
from passframe.common.profile import CHECK_NAMES
from passframe.common.quality import COMPONENT_NAMES
from passframe.common.serving.status import code_of
from tests.manual.pages import DOCS, ROOT, prose_of

# What raises a reason that it is handed, or one that gRPC's status gives the kind of.
_HELPERS = {"choice_named": "BadInputError", "CsvTable": "BadInputError"}
_UNSPELT = {
    ("UNKNOWN_FORMAT", "BadInputError"),  # of a record
    ("DEADLINE_EXCEEDED", "DeadlineError"),
    ("SERVICE_UNAVAILABLE", "UnavailableError"),
    ("GALLERY_DAMAGED", "SetupError"),
}


def quoted_in(page):
    return set(re.findall(r"`([^`\n]+)`", prose_of(DOCS / page)))


def raised():
    """Each reason in the source, with the name of its error's class."""
    files = (file for folder in ("common", "services", "src") for file in (ROOT / folder).rglob("*.py"))
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8"))))
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        name = ast.unparse(call.func).rpartition(".")[2]
        kind = _HELPERS.get(name, name)
        if kind.endswith("Error") and hasattr(errors, kind):
            texts = (str(argument.value) for argument in call.args if isinstance(argument, ast.Constant))
            yield from ((text, kind) for text in texts if re.fullmatch(r"[A-Z_]+", text))


def listed():
    """Each reason in the table, with its gRPC status. An empty first cell continues the row above."""
    status = None
    for row in re.findall(r"^\|(.*?)\|.*\|(.*)\|$", prose_of(DOCS / "errors.md"), re.MULTILINE):
        first, reasons = (re.findall(r"`(\w+)`", cell) for cell in row)
        status = first[0] if first else status
        yield from ((reason, status) for reason in reasons)


def test_the_table_of_errors_has_every_reason_under_its_status_and_no_other():
    made = (getattr(errors, kind)(reason, "", "") for reason, kind in {*raised(), *_UNSPELT})

    assert set(listed()) == {(error.reason, code_of(error).name) for error in made}


def test_every_check_and_quality_component_is_described():
    assert set(CHECK_NAMES) <= quoted_in("checks.md")
    assert set(COMPONENT_NAMES) <= quoted_in("quality.md")


def public_names():
    yield from ((name, getattr(module, name)) for module in (passframe, dicom) for name in module.__all__)
    yield from (member for member in inspect.getmembers(passframe.Gallery) if not member[0].startswith("_"))


def test_the_python_reference_has_every_public_name():
    assert {name for name, _ in public_names()} <= quoted_in("python.md")


def test_every_public_name_has_a_docstring_of_its_own():
    # A dataclass that has none is given its signature.
    bare = [name for name, value in public_names() if (value.__doc__ or f"{name}(").startswith(f"{name}(")]

    assert not bare


def test_every_function_describes_each_argument():
    functions = (getattr(passframe, name) for name in passframe.__all__)
    undescribed = [
        f"{function.__name__}({argument})"
        for function in filter(inspect.isfunction, functions)
        for argument in inspect.signature(function).parameters
        if f" {argument}: " not in function.__doc__
    ]

    assert not undescribed
