"""An evaluation as JSON, and its tuned limits as a profile's TOML."""

import msgspec

from passframe.common.limit import Limit
from passframe.common.profile import Profile
from passframe.common.rules import Bounds
from passframe.evaluation.errors import Errors
from passframe.evaluation.rates import Rate
from passframe.evaluation.summary import CheckSummary, Summary


def summary_json(summary: Summary, profile: Profile) -> dict[str, object]:
    return {
        "false_hold_rate": summary.false_hold_rate,
        "overall": _errors_json(summary.verdict, summary.groups),
        "checks": [_check_json(check) for check in summary.checks],
        "limits_toml": limits_toml(summary, profile),
    }


def limits_toml(summary: Summary, profile: Profile) -> str:
    """Tables to add to a profile. Empty if no limit moves."""
    tables = []
    for check in summary.checks:
        lines = [
            f"{measure} = {_inline(_bounds(profile, check.check, measure, limit))}"
            for measure, limit in check.tuning.limits.items()
        ]
        if lines:
            tables.append("\n".join([f"[limits.{check.check}]", *lines, ""]))
    return "\n".join(tables)


def _bounds(profile: Profile, check: str, measure: str, limit: Limit) -> Bounds:
    """A range keeps its present review band, which would otherwise widen with it."""
    is_range = limit.min is not None and limit.max is not None
    band = profile.rule(check, measure).band if is_range else 0
    return Bounds(min=limit.min, max=limit.max, band=band or None)


def _inline(bounds: Bounds) -> str:
    pairs = (f"{key} = {value!r}" for key, value in msgspec.to_builtins(bounds).items())
    return f"{{ {', '.join(pairs)} }}"


def _check_json(check: CheckSummary) -> dict[str, object]:
    tuning = check.tuning
    return {
        "check": check.check,
        **_errors_json(check.errors, check.groups),
        "equal_error_rate": check.equal_error_rate,
        "tuned": {
            "limits": msgspec.to_builtins(tuning.limits),
            "false_holds": _rate_json(tuning.false_holds),
            "misses": _rate_json(tuning.misses),
            "meets_rate": tuning.meets_rate,
        },
    }


def _errors_json(errors: Errors, groups: dict[str, Errors]) -> dict[str, object]:
    return {**_rates_json(errors), "groups": {group: _rates_json(own) for group, own in groups.items()}}


def _rates_json(errors: Errors) -> dict[str, object]:
    return {name: _rate_json(rate) for name, rate in vars(errors).items()}


def _rate_json(rate: Rate) -> dict[str, object]:
    return {"count": rate.count, "total": rate.total, "rate": rate.share, "interval": rate.interval}
