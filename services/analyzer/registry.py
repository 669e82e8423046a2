"""Every check that a module under `checks` declares, in the order of common/data/limits.toml."""

import importlib
import pkgutil

from passframe.common.rules import DEFAULTS
from passframe.services.analyzer import checks
from passframe.services.analyzer.check import Check


def declared_checks() -> dict[str, Check]:
    found: dict[str, Check] = {}
    for module in pkgutil.walk_packages(checks.__path__, f"{checks.__name__}."):
        values = vars(importlib.import_module(module.name)).values()
        found |= {value.name: value for value in values if isinstance(value, Check)}
    # A check without its lines would never run, and lines without a check would be no rule.
    measures = {f"{name}.{measure}" for name, check in found.items() for measure in check.measures}
    lines = {f"{name}.{measure}" for name, defaults in DEFAULTS.items() for measure in defaults}
    if measures != lines:
        raise ValueError(f"The checks and limits.toml disagree about {sorted(measures ^ lines)}.")
    return {name: found[name] for name in DEFAULTS}


CHECKS = declared_checks()


def checks_in(*groups: str) -> dict[str, Check]:
    return {name: check for name, check in CHECKS.items() if check.group in groups}
