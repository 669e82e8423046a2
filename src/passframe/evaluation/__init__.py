"""Error rates of the checks on labelled photos."""
