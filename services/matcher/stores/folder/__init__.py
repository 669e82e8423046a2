"""A gallery in a folder, as docs/gallery-format.md lays it out.

LMDB commits each change, as one small record of how far every file is valid. The files hold the rest, since
LMDB can neither erase a value nor check its own pages. Their bytes are written once and never moved.
"""
