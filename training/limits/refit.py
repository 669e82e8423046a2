"""Fits every limit and review band that rests on photos: `python -m training.limits.refit [AREA ...]`.

An area is a module here whose `limits()` gives the fields to write, by measure. None reads a test photo.
"""

import argparse
from importlib import import_module

from training.limits import write_limits

AREAS = (
    "subject",
    "photography",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", help=f"{', '.join(AREAS)}; all of them by default")
    for area in parser.parse_args().areas or AREAS:
        fitted = import_module(f"training.limits.{area}").limits()
        write_limits(fitted)
        for measure, fields in fitted.items():
            print(measure, fields)


if __name__ == "__main__":
    main()
