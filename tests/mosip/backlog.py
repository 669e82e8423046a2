"""A long queue of requests whose right answers are known, whenever the adapter or the broker dies."""

import random

from examples.peers.mosip import request
from tests.mosip.support import face, identify


def backlog(site, count, seed=0):
    """Pairs of a request and its outcome. Each address serves only three fetches."""
    draw = random.Random(seed)
    enrolled, deleted, pairs = {}, [], []
    for number in range(count):
        kind = draw.choices(["insert", "again", "delete", "identify", "gone"], [4, 1, 1, 13, 1])[0]
        if kind == "insert" or len(enrolled) < 4:
            id = deleted.pop() if deleted and draw.random() < 0.5 else f"P{number}"
            enrolled[id] = draw.choice(["grace", "eileen"])
            pairs.append((site.insert(id, face(enrolled[id]), uses=3), "ok"))
            continue
        id, *others = draw.sample(sorted(enrolled), 4)
        if kind == "again":
            pairs.append((site.insert(id, face(enrolled[id]), uses=3), 10))
        elif kind == "delete":
            del enrolled[id]
            deleted.append(id)
            pairs.append((request("delete", referenceId=id), "ok"))
        elif kind == "gone":
            pairs.append((request("delete", referenceId=f"never-{number}"), 12))
        else:
            pairs.append((identify(id, others), sorted(o for o in others if enrolled[o] == enrolled[id])))
    return pairs, enrolled
