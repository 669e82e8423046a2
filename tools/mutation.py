"""Mutation testing of the judging code: breaks it in one place at a time, and sees whether a test fails.

It covers the code that turns readings into a verdict. The code that reads pixels is left out, since only
slow tests on photos can see its faults. Each mutant runs in a forked process, and no file is changed.
"""

import ast
import copy
import importlib
import os
import signal
import sys
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType

import click
import pytest

_ROOT = Path(__file__).resolve().parent.parent
_ANALYZER, _FRAME = "services/analyzer", "services/analyzer/checks/frame"
_JUDGE, _VERDICT = "tests/analyzer/test_judge.py", "tests/analyzer/test_verdict.py"
_PLACEMENT, _LIMITS = "tests/analyzer/test_frame.py", "tests/common/test_limits.py"
# Each file, and the tests of made-up faces that must hold it.
_TARGETS = {
    "common/framing.py": [_PLACEMENT],
    "common/limit.py": [_LIMITS],
    "common/profile.py": [_LIMITS, _PLACEMENT],
    "common/profiles.py": [_LIMITS],
    "common/report.py": [_VERDICT, _JUDGE],
    "common/rules.py": [_LIMITS],
    "common/serving/structs.py": [_VERDICT],
    f"{_ANALYZER}/blind_spots.py": [_VERDICT],
    f"{_ANALYZER}/check.py": [_JUDGE],
    f"{_ANALYZER}/core.py": [_VERDICT],
    f"{_ANALYZER}/fusion.py": ["tests/analyzer/test_fusion.py"],
    f"{_ANALYZER}/judge.py": [_JUDGE, _VERDICT],
    f"{_ANALYZER}/messages.py": [_VERDICT],
    f"{_ANALYZER}/problems.py": [_VERDICT],
    f"{_ANALYZER}/readiness.py": [_VERDICT],
    f"{_ANALYZER}/registry.py": [_JUDGE],
    **{
        f"{_FRAME}/{name}.py": [_PLACEMENT]
        for name in ("eye_distance", "head_placement", "image_format", "single_face")
    },
}
_SECONDS = 120  # a mutant that hangs is killed
_SWAPS: dict[type, list[type]] = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
_NAMES = {"min": "max", "max": "min", "any": "all", "all": "any"}
_OUTCOMES = {"PASS": "REVIEW", "REVIEW": "PASS", "FAIL": "REVIEW", "NOT_ASSESSED": "PASS"}


def replacements(node: ast.AST) -> Iterator[ast.AST]:
    """The ways in which to break one node."""
    match node:
        case ast.Compare(left, operators, right):
            for place, operator in enumerate(operators):
                for swap in _SWAPS[type(operator)]:
                    yield ast.Compare(left, [*operators[:place], swap(), *operators[place + 1 :]], right)
        case ast.BinOp(left, operator, right):
            yield from (ast.BinOp(left, swap(), right) for swap in _SWAPS.get(type(operator), ()))
        case ast.BoolOp(operator, values):
            yield from (ast.BoolOp(swap(), values) for swap in _SWAPS[type(operator)])
        case ast.UnaryOp(ast.Not() | ast.USub(), operand):
            yield operand
        case ast.If(_, body, otherwise):
            yield ast.If(ast.Constant(False), body, otherwise)
        case ast.IfExp(_, one, other):
            yield from (one, other)
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield ast.Constant(value + 1)
        case ast.Name(name, ast.Load()) if name in _NAMES:
            yield ast.Name(_NAMES[name], ast.Load())
        case ast.Attribute(ast.Name("Outcome") as outcome, name) if name in _OUTCOMES:
            yield ast.Attribute(outcome, _OUTCOMES[name], ast.Load())
        case ast.Expr(ast.Call()):
            yield ast.Pass()


def mutants(source: str) -> Iterator[tuple[str, ast.Module]]:
    """Each with a description. Decorators and the options of classes are declarations, and stay."""
    tree = ast.parse(source)
    declared = [getattr(node, "decorator_list", []) for node in ast.walk(tree)]
    declared += [node.keywords for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    left_alone = {inner for nodes in declared for node in nodes for inner in ast.walk(node)}
    for node in ast.walk(tree):
        for other in () if node in left_alone else replacements(node):
            mutant = ast.fix_missing_locations(copy.deepcopy(tree, {id(node): copy.deepcopy(other)}))
            before, after = (ast.unparse(one).partition("\n")[0][:70] for one in (node, other))
            yield f"{getattr(node, 'lineno', 0)}: {before}  ->  {after}", mutant


def tests_pass(file: Path, tree: ast.Module, tests: list[str]) -> bool:
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    get_code = SourceFileLoader.get_code

    def mutated(loader: SourceFileLoader, name: str) -> CodeType | None:
        is_target = Path(loader.path).resolve() == file
        return compile(tree, loader.path, "exec") if is_target else get_code(loader, name)

    SourceFileLoader.get_code = mutated
    signal.alarm(_SECONDS)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    # A test that starts another process would not see the mutant.
    options = ["-xq", "--tb=no", "--noconftest", "-p", "no:cacheprovider", "-k", "not any_locale"]
    os._exit(pytest.main([*options, *tests]))


@click.command()
@click.argument("files", nargs=-1, type=click.Choice(list(_TARGETS)))
def main(files: tuple[str, ...]) -> None:
    """List the mutants that survive, in these files or in all."""
    os.chdir(_ROOT)
    for library in ("cv2", "google.protobuf.message", "hypothesis.strategies", "msgspec", "PIL.Image"):
        importlib.import_module(library)  # once, for all the forks
    killed = total = 0
    for name in files or _TARGETS:
        source, tests = (_ROOT / name).read_text(encoding="utf-8"), _TARGETS[name]
        if not tests_pass(_ROOT / name, ast.parse(source), tests):
            raise click.ClickException(f"{' or '.join(tests)} fails with no mutant.")
        for description, mutant in mutants(source):
            total += 1
            if tests_pass(_ROOT / name, mutant, tests):
                print(f"{name}:{description}", flush=True)
            else:
                killed += 1
    print(f"{killed} of {total} mutants killed: {killed / total:.1%}")


if __name__ == "__main__":
    main()
