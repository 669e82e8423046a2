"""Changes a gallery until it is killed, and models what each change should leave."""

import itertools
import os
import random
import signal
import sys
from typing import NamedTuple

import numpy as np

from passframe.services.matcher.stores import copy_store, open_store
from passframe.services.matcher.stores.folder import reencoding, site  # noqa: F401 (loaded before the fork)
from passframe.services.matcher.stores.journal import OWN_ACTOR, Event
from passframe.services.matcher.stores.store import Change
from tests.matcher.records import ENCODER, OTHER_ENCODER, case, everything, other_templates, record

# About how many calls that touch a file each step makes. A writer is killed just before one of them.
CALLS_TO_A_STEP = {
    "migrate": 110,
    "enrol": 40,
    "refer": 35,
    "decide": 50,
    "merge": 90,
    "delete": 70,
    "search": 16,
    "copy": 220,
    "reencode": 90,
}
STEPS = tuple(CALLS_TO_A_STEP)
_TOUCHING = {"write", "flush", "fsync", "truncate", "replace", "unlink", "put", "flock", "close"}


class Model(NamedTuple):
    photos: tuple = ()  # the id, the digest and the portrait of each, sorted
    cases: tuple = ()
    actors: tuple = ()  # of the journal's entries, but for the store's own
    gone: frozenset = frozenset()  # ids that no file may hold; never compared

    @classmethod
    def of(cls, store):
        held = everything(store)
        assert held["people"] == len({each.id for each in held["photos"]})
        photos = sorted((each.id, each.digest, each.portrait) for each in held["photos"])
        if store.encoder() == OTHER_ENCODER.id:
            assert all(each.template == list(each.portrait[-7:]) for each in held["photos"])
        actors = (entry.actor for entry in held["journal"] if entry.actor != OWN_ACTOR)
        return cls(tuple(photos), tuple(sorted(held["cases"], key=lambda each: each.id)), tuple(actors))

    def after(self, change):
        photos = [p for p in self.photos if p[0] not in change.remove and p[:2] not in change.remove_photos]
        photos += [(each.id, each.digest, each.portrait) for each in change.add]
        cases = {each.id: each for each in self.cases if not set(each.people) & set(change.remove)}
        cases |= {each.id: each for each in change.cases}
        actors = self.actors + tuple(event.actor for event in change.events)
        after = Model(tuple(sorted(photos)), tuple(cases[key] for key in sorted(cases)), actors)
        return after._replace(gone=(self.gone | self.ids()) - after.ids())

    def ids(self):
        return {photo[0] for photo in self.photos} | {person for each in self.cases for person in each.people}

    def __eq__(self, other):
        return self[:3] == other[:3]


def template_of(encoder, portrait):
    """What either encoder makes of a portrait."""
    return np.resize(other_templates([portrait])[0], encoder.dimension)


def change_for(step, store, label):
    """What an office might do next. The label is its actor, by which the journal is seen to be in step."""
    people, chance = sorted(store.page("", 10_000)[0]), random.Random(label)
    pair, change = chance.sample(people, 2), Change()
    if step == "enrol" or len(people) < 10:
        pair = [f"<new {label} {number}>" for number in range(2)]
        made = (record(person, photo) for person in pair for photo in range(2))
        change.add = [each._replace(template=template_of(store.encoder(), each.portrait)) for each in made]
    elif step == "delete":
        change.remove = pair
    elif step == "refer":
        pair[0] = f"<applicant {label}>"
        change.cases = [case(store, *pair, portrait=record(pair[0]).portrait)]
    elif step == "decide":
        pair = next((each.people for each in store.cases(store.case_ids(is_open=True))), pair)
        change.cases = [case(store, *pair, is_open=False, content=label.encode())]
    elif step == "merge":
        moved = store.records(pair[:1], portraits=True)
        change.remove_photos = [(each.id, each.digest) for each in moved]
        change.add = [each._replace(id=pair[1]) for each in moved]
        change.cases = [case(store, *pair, is_open=False, content=b"same person")]
    change.events = [Event(step, label, tuple(pair))]
    return change


def _die_before_call(count):
    calls = itertools.count(1)

    def watch(frame, event, function):
        is_touching = event == "c_call" and function.__name__ in _TOUCHING
        if is_touching and "multiprocessing" not in frame.f_code.co_filename and next(calls) == count:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(watch)


def main(folder, step, seed, last_call, pipe):
    """It sends each change before making it, and None once that is acknowledged."""
    reencoding._STEP_ROWS = 16  # so that a small gallery takes several steps
    store = None if step == "migrate" else open_store(folder)
    if last_call:
        _die_before_call(last_call)
    for turn in itertools.count():
        change = (
            Change() if step in ("migrate", "copy", "reencode") else change_for(step, store, f"{seed}.{turn}")
        )
        if step == "copy" and turn:
            folder.with_name("copy").rename(folder.with_name(f"copy {seed}.{turn}"))
        pipe.send(change)
        if step == "migrate":
            store, step = open_store(folder), "enrol"
        elif step == "copy":
            list(copy_store(store, folder.with_name("copy")))
        elif step == "reencode":
            target = OTHER_ENCODER if store.encoder() == ENCODER.id else ENCODER
            list(
                store.reencode(
                    target, lambda faces, to=target.id: np.array([template_of(to, f) for f in faces])
                )
            )
        elif step == "search" and not change.add:
            store.log(change.events)
        else:
            store.update(lambda change=change: change)
        pipe.send(None)
