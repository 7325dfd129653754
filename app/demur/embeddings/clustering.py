"""Agglomerative clustering that carries on from the clusters of earlier batches.

For unit vectors, the mean cosine between two clusters is the dot product of their means, so a
cluster's mean and size stand for all its members.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from demur.embeddings.encoders import unit_rows

Vectors = NDArray[np.float32]
Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]

# Questions on one narrow subject all resemble each other, so the cut rises with the mean cosine.
_MEAN_COSINES, _FIRST_CUTS = (0.0, 0.2), (0.24, 0.47)
_SHARED_WORDS_CUT = 0.25
# No cluster has more than a tenth of the say in what is common, or it would be subtracted itself.
_MOST_WEIGHT, _LEAST_WEIGHT = 15, 150
# Centroids join at this many standard deviations of the cosines between clusters, within bounds.
_DEVIATIONS, _CUT_BOUNDS = 3.0, (0.35, 0.6)
# People have seen a topic of this size, so two of them must pass the cut by a margin to be joined.
LASTING_SIZE, _MARGIN = 5, 0.2
# A question is likelier to belong to a large cluster: as in a mixture model, the logarithm of its
# size is added to the cosine, with this weight.
_PRIOR_WEIGHT = 0.03
_APART = -2.0


@dataclass(frozen=True)
class Clusters:
    """An `edited` cluster takes in only small ones, and is never taken in."""

    means: Vectors
    sizes: Numbers
    edited: Flags

    @property
    def lasting(self) -> Flags:
        return self.edited | (self.sizes >= LASTING_SIZE)


@dataclass(frozen=True)
class _Linkage:
    cut: float
    by_centroid: bool

    def prior(self, sizes: Numbers) -> Vectors:
        """What a vector's cosine with a cluster of each size gains."""
        weight = _PRIOR_WEIGHT if self.by_centroid else 0
        return np.asarray(weight * np.log(np.maximum(sizes, 1)), np.float32)

    def scaled(self, means: Vectors) -> Vectors:
        """Rows whose dot products tell how close the clusters are."""
        return unit_rows(means) if self.by_centroid else means


def cluster_questions(
    known: Clusters, new: Vectors, *, by_meaning: bool
) -> tuple[Numbers, Numbers]:
    """As `cluster`, with a linkage that suits the questions.

    A first pass finds rough subjects. Once there are enough, they tell what the project's questions
    have in common, such as a bank's cards, and how alike two different subjects are by chance.
    """
    if not by_meaning:
        return cluster(known, new, _SHARED_WORDS_CUT)
    means = np.concatenate([known.means, new])
    sizes = np.concatenate([known.sizes, np.ones(len(new), np.int64)])
    mean = np.average(means, axis=0, weights=sizes)
    rough = cluster(known, new, float(np.interp(mean @ mean, _MEAN_COSINES, _FIRST_CUTS)))
    subjects, counts, _ = _pooled(means, sizes, np.concatenate(rough))
    weights = np.minimum(counts, _MOST_WEIGHT)
    if weights.sum() < _LEAST_WEIGHT:
        return rough
    common = np.average(subjects, axis=0, weights=weights).astype(np.float32)
    cut = np.clip(_DEVIATIONS * _spread(subjects - common, weights), *_CUT_BOUNDS)
    centred = replace(known, means=_without(common, known.means))
    return cluster(centred, _without(common, new), float(cut), by_centroid=True)


def _without(common: Vectors, means: Vectors) -> Vectors:
    """Scaled so that a cluster's members have, on average, a length of 1 again."""
    squares = np.maximum(1 - 2 * means @ common + common @ common, 1e-6)
    return np.asarray((means - common) / np.sqrt(squares)[:, None], np.float32)


def _spread(centred: Vectors, weights: Numbers) -> float:
    """The root mean square of the cosines between different rows."""
    rows = unit_rows(centred) * np.sqrt(weights, dtype=np.float32)[:, None]
    # Both products have the same sum of squares, and the smaller is quicker.
    products = rows @ rows.T if len(rows) < rows.shape[1] else rows.T @ rows
    own = weights @ weights
    return float(np.sqrt(max(np.square(products).sum() - own, 0) / (weights.sum() ** 2 - own)))


def _pooled(means: Vectors, sizes: Numbers, labels: Numbers) -> tuple[Vectors, Numbers, Numbers]:
    """The mean and size of each label's rows, in the labels' order, and each row's place there."""
    _, places = np.unique(labels, return_inverse=True)
    counts = np.bincount(places, sizes).astype(np.int64)
    order = np.argsort(places, kind="stable")
    shares = means * (sizes / counts[places]).astype(np.float32)[:, None]
    starts = np.searchsorted(places[order], np.arange(len(counts)))
    return np.add.reduceat(shares[order], starts), counts, places


def cluster(
    known: Clusters, new: Vectors, cut: float, *, by_centroid: bool = False
) -> tuple[Numbers, Numbers]:
    """A label for each known cluster and each new vector.

    A label is the position of a known cluster, or a higher number for a new cluster. `cut` is the
    least mean cosine between two clusters' members, or `by_centroid` the least between their means.
    The second lets a broad subject gather, although its questions differ among themselves.
    """
    count, linkage = len(known.means), _Linkage(cut, by_centroid)
    closest = (linkage.scaled(known.means) @ new.T).max(axis=1) + linkage.prior(known.sizes)
    near = np.flatnonzero(closest >= cut)
    both = Clusters(
        np.concatenate([known.means[near], new]),
        np.concatenate([known.sizes[near], np.ones(len(new), np.int64)]),
        np.concatenate([known.edited[near], np.zeros(len(new), bool)]),
    )
    joined = _link(both, len(near), linkage)
    joined[len(near) :] = _nearest(both, joined, len(near), linkage)
    names = np.concatenate([near, count + np.arange(len(new))])
    of_known = np.arange(count)
    of_known[near] = names[joined[: len(near)]]
    return of_known, names[joined[len(near) :]]


def _link(clusters: Clusters, known: int, linkage: _Linkage) -> Numbers:
    """Join the closest pair until none is within the cut. The known, then the larger, survives."""
    means, sizes = clusters.means.copy(), clusters.sizes.copy()
    edited, lasting, scaled = clusters.edited, clusters.lasting, linkage.scaled(means)
    rows, labels = np.arange(len(means)), np.arange(len(means))

    def closeness(some: Numbers) -> Vectors:
        found = scaled[some] @ scaled.T
        found[np.ix_(lasting[some], lasting)] -= _MARGIN
        found[np.ix_(lasting[some], edited)] = found[np.ix_(edited[some], lasting)] = _APART
        found[:, labels != rows] = found[np.arange(len(some)), some] = _APART
        return found

    close = closeness(rows)
    nearest = close.argmax(axis=1)
    while True:
        first = int(close[rows, nearest].argmax())
        if close[first, nearest[first]] < linkage.cut:
            return labels
        pair = first, int(nearest[first])
        gone, kept = sorted(pair, key=lambda n: (lasting[n], n < known, sizes[n], -n))
        means[kept] = np.average(means[[kept, gone]], axis=0, weights=sizes[[kept, gone]])
        scaled[kept] = linkage.scaled(means[[kept]])
        sizes[kept] += sizes[gone]
        labels[labels == gone] = kept
        close[kept] = close[:, kept] = closeness(np.array([kept]))[0]
        close[gone] = close[:, gone] = _APART
        stale = np.flatnonzero((nearest == kept) | (nearest == gone) | (rows == kept))
        nearest[stale] = close[stale].argmax(axis=1)


def _nearest(clusters: Clusters, labels: Numbers, known: int, linkage: _Linkage) -> Numbers:
    """Linkage cannot undo an early join, so each new vector then moves to its closest cluster."""
    means, counts, places = _pooled(clusters.means, clusters.sizes, labels)
    sums = means * counts[:, None].astype(np.float32)
    new, own = clusters.means[known:], (np.arange(len(labels) - known), places[known:])
    dots = new @ sums.T
    squares = np.tile((sums * sums).sum(axis=1), (len(new), 1))
    members = np.tile(counts, (len(new), 1))
    # A vector is compared with the rest of its own cluster, without itself.
    squares[own] += 1 - 2 * dots[own]
    dots[own] -= 1
    members[own] -= 1
    cosines = dots / np.sqrt(np.maximum(squares, 1e-3)) + linkage.prior(members)
    closeness = cosines if linkage.by_centroid else dots / np.maximum(members, 1)
    cosines[closeness < linkage.cut] = _APART
    moved: Numbers = np.where(cosines.max(axis=1) > 0, cosines.argmax(axis=1), places[known:])
    return np.unique(labels)[moved]
