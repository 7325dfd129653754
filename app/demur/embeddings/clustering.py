"""Average-linkage clustering that carries on from the clusters of earlier batches.

For unit vectors, the mean cosine between two clusters is the dot product of their means, so a
cluster's mean and size stand for all its members.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Numbers = NDArray[np.int64]

# Questions on one narrow subject all resemble each other, so the cut rises with the mean cosine.
_MEAN_COSINES, _PLAIN_CUTS, _CENTRED_CUTS = (0.0, 0.2), (0.24, 0.47), (0.24, 0.38)
_SLACK = 0.06
# No cluster has more than a tenth of the say in what is common, or it would be subtracted itself.
_MOST_WEIGHT, _LEAST_WEIGHT = 15, 150
_SHARED_WORDS_CUT = 0.25
_APART = -1.0
# From this size on, a topic is never merged into another except by a person.
LASTING_SIZE = 5


@dataclass(frozen=True)
class Clusters:
    """A `lasting` cluster may take others in, but is never joined to another lasting one."""

    means: Vectors
    sizes: Numbers
    lasting: NDArray[np.bool_]


def cluster_questions(
    known: Clusters, new: Vectors, *, by_meaning: bool
) -> tuple[Numbers, Numbers]:
    """As `cluster`, with a cut that suits the questions.

    What a project's questions have in common, such as a bank's cards, draws the vaguest of them
    into one large cluster. Once there are enough subjects to tell what that is, it is subtracted.
    """
    if not by_meaning:
        return cluster(known, new, _SHARED_WORDS_CUT)
    mean = (known.sizes @ known.means + new.sum(axis=0)) / (known.sizes.sum() + len(new))
    plain = cluster(known, new, float(np.interp(mean @ mean, _MEAN_COSINES, _PLAIN_CUTS)))
    labels, sizes = np.concatenate(plain), np.concatenate([known.sizes, np.ones(len(new))])
    weights = sizes * np.minimum(_MOST_WEIGHT / np.bincount(labels, sizes)[labels], 1)
    if weights.sum() < _LEAST_WEIGHT:
        return plain
    common = np.average(np.concatenate([known.means, new]), axis=0, weights=weights)
    centred = replace(known, means=_without(common, known.means))
    cut = float(np.interp(mean @ mean, _MEAN_COSINES, _CENTRED_CUTS))
    return cluster(centred, _without(common, new), cut, _SLACK)


def _without(common: Vectors, means: Vectors) -> Vectors:
    """Scaled so that a cluster's members have, on average, a length of 1 again."""
    squares = np.maximum(1 - 2 * means @ common + common @ common, 1e-6)
    return np.asarray((means - common) / np.sqrt(squares)[:, None], np.float32)


def cluster(known: Clusters, new: Vectors, cut: float, slack: float = 0) -> tuple[Numbers, Numbers]:
    """A label for each known cluster and each new vector.

    A label is the position of a known cluster, or a higher number for a new cluster. A vector
    may move to a cluster that falls short of the cut by `slack`.
    """
    count = len(known.means)
    near = np.flatnonzero((known.means @ new.T).max(axis=1) >= cut - slack)
    means = np.concatenate([known.means[near], new])
    sizes = np.concatenate([known.sizes[near], np.ones(len(new), np.int64)])
    lasting = np.concatenate([known.lasting[near], np.zeros(len(new), bool)])
    joined = _link(means, sizes.copy(), lasting, len(near), cut)
    joined[len(near) :] = _nearest(means, sizes, joined, len(near), cut - slack)
    names = np.concatenate([near, count + np.arange(len(new))])
    of_known = np.arange(count)
    of_known[near] = names[joined[: len(near)]]
    return of_known, names[joined[len(near) :]]


def _link(
    means: Vectors, sizes: Numbers, lasting: NDArray[np.bool_], known: int, cut: float
) -> Numbers:
    """Join the closest pair until none is within the cut. The known, then the larger, survives."""
    cosines = means @ means.T
    np.fill_diagonal(cosines, _APART)
    cosines[np.ix_(lasting, lasting)] = _APART
    labels, nearest = np.arange(len(means)), cosines.argmax(axis=1)
    rows = np.arange(len(means))
    while True:
        first = int(cosines[rows, nearest].argmax())
        if cosines[first, nearest[first]] < cut:
            return labels
        pair = first, int(nearest[first])
        gone, kept = sorted(pair, key=lambda n: (lasting[n], n < known, sizes[n], -n))
        row = np.average(cosines[[kept, gone]], axis=0, weights=sizes[[kept, gone]])
        row[[kept, gone]] = _APART
        if lasting[kept]:
            row[lasting] = _APART
        cosines[kept] = cosines[:, kept] = row
        cosines[gone] = cosines[:, gone] = _APART
        sizes[kept] += sizes[gone]
        labels[labels == gone] = kept
        stale = np.flatnonzero((nearest == kept) | (nearest == gone) | (rows == kept))
        nearest[stale] = cosines[stale].argmax(axis=1)


def _nearest(means: Vectors, sizes: Numbers, labels: Numbers, known: int, cut: float) -> Numbers:
    """Linkage cannot undo an early join, so each new vector then moves to its closest cluster."""
    names, places = np.unique(labels, return_inverse=True)
    sums = np.zeros((len(names), means.shape[1]), np.float32)
    np.add.at(sums, places, means * sizes[:, None])
    new, own = means[known:], (np.arange(len(means) - known), places[known:])
    dots = new @ sums.T
    squares = np.tile((sums * sums).sum(axis=1), (len(new), 1))
    members = np.tile(np.bincount(places, sizes), (len(new), 1))
    # A vector is compared with the rest of its own cluster, without itself.
    squares[own] += 1 - 2 * dots[own]
    dots[own] -= 1
    members[own] -= 1
    cosines = dots / np.sqrt(np.maximum(squares, 1e-3))
    cosines[dots < cut * np.maximum(members, 1)] = _APART
    moved: Numbers = np.where(cosines.max(axis=1) > 0, cosines.argmax(axis=1), places[known:])
    return names[moved]
