"""Invented vectors: each is a shared direction, its subject's direction, and noise."""

from collections import Counter

import numpy as np
import pytest

from demur.embeddings.clustering import Clusters, cluster, cluster_questions
from demur.embeddings.encoders import unit_rows

WIDTH, SUBJECTS, EACH = 256, 20, 15


def directions(rng, count):
    return unit_rows(rng.standard_normal((count, WIDTH), np.float32))


@pytest.mark.parametrize(("shared", "own"), [(0.25, 0.35), (0.05, 0.27)], ids=["narrow", "wide"])
def test_subjects_come_out_whole_whether_the_project_is_narrow_or_wide(shared, own):
    rng, truth = np.random.default_rng(0), np.arange(SUBJECTS * EACH) % SUBJECTS
    parts = directions(rng, 1), directions(rng, SUBJECTS)[truth], directions(rng, len(truth))
    shares = (shared, own, 1 - shared - own)
    vectors = unit_rows(sum(share**0.5 * part for share, part in zip(shares, parts, strict=True)))
    none_yet = Clusters(vectors[:0], np.zeros(0, np.int64), np.zeros(0, bool))
    found = cluster_questions(none_yet, vectors, by_meaning=True)[1].tolist()
    pairs = Counter(zip(found, truth.tolist(), strict=True))
    assert len(pairs) == len(set(found)), "no cluster mixes two subjects"
    assert sum(count for _, count in pairs.most_common(SUBJECTS)) >= 0.8 * len(truth)


@pytest.mark.parametrize(
    ("cosine", "sizes", "edited", "labels"),
    [
        (0.9, (10, 30), (False, False), [1, 1]),
        (0.6, (10, 30), (False, False), [0, 1]),
        (0.9, (10, 30), (True, False), [0, 1]),
        (0.6, (1, 3), (True, False), [0, 0]),
    ],
    ids=["drifted together", "only neighbours", "edited", "small"],
)
def test_lasting_clusters_join_only_when_very_close_and_unedited(cosine, sizes, edited, labels):
    means = np.array([[1, 0], [cosine, (1 - cosine**2) ** 0.5]], np.float32)
    known = Clusters(means, np.array(sizes), np.array(edited))
    assert cluster(known, means[:1], 0.5, by_centroid=True)[0].tolist() == labels
