"""The checks, in a folder for each group. `registry` finds them."""
