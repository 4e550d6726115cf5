"""Geometry and appearance are fitted apart, as if independent given the label (equation 7)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.linalg

from face_tracking_ros.expression.discriminant import Discriminant
from face_tracking_ros.expression.features import shared_observer
from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.learning.subspace import principal_axes

# How many principal axes geometry and appearance keep, and how far they are whitened.
_AXES = ((50, 0.3), (60, 0.0))


@dataclass(frozen=True, eq=False)
class Block:
    """One part of the vector, in its principal axes."""

    basis: Floats
    """(vector size, d)"""
    means: Floats
    within: Floats
    """The covariance of one person's repeats of an expression."""
    between: Floats
    """The covariance of different people's means."""


def bases_of(changes: Floats) -> list[Floats]:
    """Return the principal axes of each part, from vectors less their person's own."""
    observer = shared_observer()
    bases: list[Floats] = []
    for part, (most, whitening) in zip(
        (observer.geometry, observer.appearance), _AXES, strict=True
    ):
        axes = principal_axes(changes[:, part], most, whitening)
        bases.append(np.zeros((observer.vector_size, axes.shape[1])))
        bases[-1][part] = axes
    return bases


def joined(blocks: Sequence[Block], weights: Sequence[float]) -> Discriminant:
    """Return the discriminant in which each block's evidence has this weight, uncalibrated."""
    axes, means, spreads = [], [], []
    for block, weight in zip(blocks, weights, strict=True):
        variances, directions = scipy.linalg.eigh(block.between, block.within)
        directions *= np.sqrt(weight)
        axes.append(block.basis @ directions)
        means.append((block.means - block.means[0]) @ directions)
        spreads.append(np.maximum(variances, 0))
    return Discriminant(np.hstack(axes), np.hstack(means), np.hstack(spreads), 1.0, 1.0)


def typical_distance(discriminant: Discriminant, errors: Floats) -> float:
    """Return the median squared length of vectors less their label's mean."""
    return (
        float(np.median(np.square(errors @ discriminant.axes) @ (1 / (1 + discriminant.spreads))))
        + 1e-6
    )
