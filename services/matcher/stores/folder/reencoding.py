"""Writes a second encoder's templates beside the first's, step by step, and changes over in one commit."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from passframe.common.arrays import Floats
from passframe.common.errors import ConflictError
from passframe.services.matcher.distance import check_templates
from passframe.services.matcher.stores.folder.contents import Contents
from passframe.services.matcher.stores.folder.state import State
from passframe.services.matcher.stores.folder.table import Rows
from passframe.services.matcher.stores.folder.templates import Templates
from passframe.services.matcher.stores.journal import OWN_ACTOR, Event
from passframe.services.matcher.stores.store import EncoderId, KeptEncoder, Reencoding

_STEP_ROWS = 256  # between commits: about a second's work


class _Step(NamedTuple):
    start: int
    stop: int
    rows: Rows  # the live ones between those
    portraits: list[bytes]


def reencode(contents: Contents, kept: KeptEncoder, encode: Reencoding) -> Iterator[int]:
    """Yield the photos done at each step. After an interruption it goes on from the last step."""

    def next_step(state: State) -> _Step:
        photos, stop = contents.photos.at(state), min(state.next_rows + _STEP_ROWS, state.photos.rows)
        rows = photos.listing.live_rows(state.next_rows, stop)
        return _Step(state.next_rows, stop, rows, [face.portrait or b"" for face in photos.faces(rows, True)])

    encoder = kept.id
    _begin(contents, kept)
    while (state := contents.read(lambda state: state)).encoder != encoder:
        if state.next_encoder != encoder:
            cause = "Another re-encoding has taken over the gallery."
            raise ConflictError("REENCODE_SUPERSEDED", cause, "Let that one finish.")
        step = contents.read(next_step)
        templates = encode(step.portraits) if step.portraits else np.empty((0, encoder.dimension), np.float32)
        check_templates(templates, encoder.dimension)
        _advance(contents, encoder, step, templates)
        yield len(step.rows)
    with contents.writing():  # which removes the old encoder's files
        pass


def _begin(contents: Contents, kept: KeptEncoder) -> None:
    with contents.writing() as state:
        Templates(contents.files, kept.id).prepare(kept.parameters)
        if kept.id.fingerprint == state.encoder.fingerprint:  # at most the calibration is new
            _change_over(contents, state, kept.id)
        elif state.next_encoder != kept.id:
            state.next_encoder, state.next_rows = kept.id, 0


def _advance(contents: Contents, encoder: EncoderId, step: _Step, templates: Floats) -> None:
    """Commit one step, and change encoder if no row is left."""
    with contents.writing() as state:
        if (state.next_encoder, state.next_rows) != (encoder, step.start):
            return
        live = contents.photos.at(state).listing.is_live(step.rows)  # some may have been removed since
        Templates(contents.files, encoder).write(step.rows[live], templates[live], step.stop)
        state.next_rows = step.stop
        if step.stop == state.photos.rows:
            _change_over(contents, state, encoder)


def _change_over(contents: Contents, state: State, encoder: EncoderId) -> None:
    if encoder != state.encoder:
        event = Event("encoder_changed", OWN_ACTOR, detail={"fingerprint": encoder.fingerprint})
        contents.journal.add_events(state, [event])
    state.encoder, state.next_encoder, state.next_rows = encoder, None, 0
