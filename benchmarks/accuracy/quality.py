"""Error versus discard: how the matcher's misses fall as the photos of the lowest quality are rejected."""

from itertools import combinations

import numpy as np

from passframe.evaluation.rates import Rate
from passframe.services.analyzer.quality.overall import overall_score
from training.datasets import samples
from training.quality import assessed

_FALSE_MATCH_RATE = 1e-3
_DISCARDED = (0, 0.1, 0.2, 0.3, 0.5)


def main() -> None:
    """On LFW's test people, whose photos are as they were taken."""
    photos = [(sample.person, assessed(sample.read())) for sample in samples("lfw_pairs", "test")]
    usable = [(person, photo.template, overall_score(photo.defects)) for person, photo in photos if photo]
    mated, impostors = [], []
    for (person, template, score), (other, other_template, other_score) in combinations(usable, 2):
        distance = np.linalg.norm(template - other_template)
        if person == other:
            mated.append((min(score, other_score), distance))
        else:
            impostors.append(distance)
    threshold = np.quantile(impostors, _FALSE_MATCH_RATE)
    mated.sort(key=lambda pair: pair[0])
    print(f"{len(usable)} photos; {len(mated)} mated pairs; a false match rate of {_FALSE_MATCH_RATE}\n")
    print("| Pairs rejected | Lowest score kept | Misses among the rest |\n|---|---|---|")
    for share in _DISCARDED:
        kept = mated[round(share * len(mated)) :]
        misses = Rate.of(distance > threshold for _, distance in kept)
        print(f"| {share:.0%} | {kept[0][0]} | {misses} |")


if __name__ == "__main__":
    main()
