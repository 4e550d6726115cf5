"""What two views of a face say about its shape and about their poses."""

import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.steps import step_slopes
from face_tracking_ros.tracking.fitting import Evidence
from face_tracking_ros.tracking.keyframe import Keyframe
from face_tracking_ros.tracking.patch import Patch
from face_tracking_ros.tracking.shape import Shape
from face_tracking_ros.tracking.window import PIXEL_M

# Neighbouring points err together, so each tells only this share of what it seems to.
_INDEPENDENCE = 0.3
# What spoils a match, such as a shadow or a smile, also biases it. This much halves its weight.
_DOUBTFUL = 0.07
# Views that match worse than this differ in more than their geometry.
_LEAST_MATCH = 0.5
_LEAST_WEIGHT = 0.05
_LEAST_POINTS = 60


def parallax_evidence(one: Keyframe, other: Keyframe, shape: Shape, at: Floats) -> Evidence | None:
    """Linearise the difference of two keyframes' patches, over both steps and the shape.

    `at` holds the present values of those parameters. Both views share one gradient along the
    surface, so the mesh cannot lower the cost by sliding over the face.
    """
    weights = np.minimum(one.weights, other.weights)
    shared = np.flatnonzero(weights > _LEAST_WEIGHT)
    if len(shared) < _LEAST_POINTS:
        return None
    layout = shape.model.fine.part(shared, weights)
    points = layout.surface.at(shape.vertices)
    normals, tangents = shape.model.fine_normals[shared], shape.model.fine_tangents[:, shared]
    offsets = PIXEL_M / 2 * tangents
    probes = np.concatenate([points[None], points + offsets, points - offsets]).reshape(-1, 3)
    first, second = (
        key.window.fine.sample(probes, key.pose).reshape(5, -1) for key in (one, other)
    )
    patch = Patch(layout, first[0])
    comparison = patch.compare(second[0])
    if comparison.match < _LEAST_MATCH:
        return None
    # The comparison's residual is weighted by the trust, and least squares wants its root.
    roots = np.sqrt(comparison.trust[layout.cells]) + 1e-6
    errors = comparison.residual[0] / roots
    first, second = patch.weighted(first), patch.weighted(second)
    both = first + second * (np.linalg.norm(first[0]) / np.linalg.norm(second[0]))
    along = (both[1:3] - both[3:]) * (roots / (2 * PIXEL_M))
    gradients = along[0, :, None] * tangents[0] + along[1, :, None] * tangents[1]
    # Moving along its ray changes nothing that a view sees, which fixes the normal part.
    rises = [-(gradients @ k.view) / np.maximum(normals @ k.view, 0.2) for k in (one, other)]
    slopes = np.concatenate(
        [
            -step_slopes(points, gradients + rises[0][:, None] * normals),
            step_slopes(points, gradients + rises[1][:, None] * normals),
            (rises[1] - rises[0])[:, None] * shape.model.fine_relief[shared],
        ],
        axis=1,
    )
    slopes = patch.unshaded(slopes.T).T
    precision = _INDEPENDENCE * float(roots**2 @ layout.weights) / (errors @ errors + 1e-9)
    precision /= 1 + ((1 - comparison.match) / _DOUBTFUL) ** 2
    hessian = slopes.T @ slopes * precision
    return Evidence(hessian, hessian @ at - errors @ slopes * precision)
