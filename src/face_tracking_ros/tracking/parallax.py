"""What two views of a face say about its shape and about their poses."""

import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Indices
from face_tracking_ros.geometry.compiled import compiled
from face_tracking_ros.tracking.fitting import Evidence
from face_tracking_ros.tracking.keyframe import Keyframe
from face_tracking_ros.tracking.patch import Patch
from face_tracking_ros.tracking.shape import PROBE_M, Shape

# Neighbouring points err together, so each tells only this share of what it seems to.
_INDEPENDENCE = 0.3
# What spoils a match, such as a shadow or a smile, also biases it. This much halves its weight.
_DOUBTFUL = 0.07
# Views that match worse than this differ in more than their geometry.
_LEAST_MATCH = 0.5
_LEAST_WEIGHT = 0.05
_LEAST_POINTS = 60
_GRAZING = 0.2


def parallax_evidence(one: Keyframe, other: Keyframe, shape: Shape, at: Floats) -> Evidence | None:
    """Linearise the difference of two keyframes' patches, over both steps and the shape.

    `at` holds the present values of those parameters. Both views share one gradient along the
    surface, so the mesh cannot lower the cost by sliding over the face.
    """
    model, weights = shape.model, np.minimum(one.weights, other.weights)
    weights[weights < _LEAST_WEIGHT] = 0
    if np.count_nonzero(weights) < _LEAST_POINTS:
        return None
    first, second = one.probed, other.probed
    patch = Patch(model.fine, weights, first[0])
    comparison = patch.compare(second[0])
    if comparison.match < _LEAST_MATCH:
        return None
    rows, seen = _rows(
        np.array([first, second]),
        np.array([one.view, other.view]),
        comparison.residual,
        comparison.trust,
        model.fine.cells,
        weights,
        shape.arms,
        model.fine_axes,
        model.fine_relief,
        patch.shading,
    )
    products = (rows.T @ rows).astype(float)
    errors, lit = len(at), products[: len(at) + 1, len(at) + 1 :]
    precision = _INDEPENDENCE * seen / (products[errors, errors] + 1e-9)
    precision /= 1 + ((1 - comparison.match) / _DOUBTFUL) ** 2
    # Whatever a change of the light's direction could explain counts for nothing.
    products = precision * (products[:errors, : errors + 1] - lit[:errors] @ lit.T)
    hessian = products[:, :errors].copy()
    return Evidence(hessian, hessian @ at - products[:, errors])


@compiled(
    "Tuple((f4[:, ::1], f8))(f4[:, :, ::1], f8[:, ::1], f4[:, ::1], f8[::1], i8[::1], f8[::1],"
    " f8[:, ::1], f8[:, :, ::1], f4[:, ::1], f4[:, ::1])"
)
def _rows(
    probed: Floats,
    views: Floats,
    residual: Floats,
    trust: Floats,
    cells: Indices,
    weights: Floats,
    arms: Floats,
    axes: Floats,
    relief: Floats,
    shading: Floats,
) -> tuple[Floats, float]:
    """Return a row for each shared point, and their total weight.

    A row holds the slopes over both steps and over the shape, the error, and the shading.
    """
    units = relief.shape[1]
    old = new = 1e-12
    for i in range(len(weights)):
        if not np.isnan(probed[0, 0, i] + probed[1, 0, i]):
            old += weights[i] * probed[0, 0, i] ** 2
            new += weights[i] * probed[1, 0, i] ** 2
    gain, count, seen = np.sqrt(old / new), 0, 0.0
    rows = np.empty((len(weights), units + 15), np.float32)
    for i in range(len(weights)):
        across = probed[0, 1, i] - probed[0, 3, i] + gain * (probed[1, 1, i] - probed[1, 3, i])
        upward = probed[0, 2, i] - probed[0, 4, i] + gain * (probed[1, 2, i] - probed[1, 4, i])
        if weights[i] == 0 or np.isnan(across + upward):
            continue
        # The comparison's residual is weighted by the trust, and least squares wants its root.
        root = np.sqrt(trust[cells[i]]) + 1e-6
        scale = root * np.sqrt(weights[i]) / (4 * PROBE_M)
        x = scale * (across * axes[i, 0, 1] + upward * axes[i, 0, 2])
        y = scale * (across * axes[i, 1, 1] + upward * axes[i, 1, 2])
        z = scale * (across * axes[i, 2, 1] + upward * axes[i, 2, 2])
        nx, ny, nz, parallax = axes[i, 0, 0], axes[i, 1, 0], axes[i, 2, 0], 0.0
        for view in range(2):
            # Moving along its ray changes nothing that a view sees, which fixes the normal part.
            vx, vy, vz, sign = views[view, 0], views[view, 1], views[view, 2], 2 * view - 1
            rise = -(x * vx + y * vy + z * vz) / max(nx * vx + ny * vy + nz * vz, _GRAZING)
            a, b, c = sign * (x + rise * nx), sign * (y + rise * ny), sign * (z + rise * nz)
            rows[count, 6 * view] = arms[i, 1] * c - arms[i, 2] * b
            rows[count, 6 * view + 1] = arms[i, 2] * a - arms[i, 0] * c
            rows[count, 6 * view + 2] = arms[i, 0] * b - arms[i, 1] * a
            rows[count, 6 * view + 3], rows[count, 6 * view + 4] = a, b
            rows[count, 6 * view + 5] = c
            parallax += sign * rise
        for unit in range(units):
            rows[count, 12 + unit] = np.float32(parallax) * relief[i, unit]
        rows[count, -3] = residual[0, i] / root
        rows[count, -2], rows[count, -1] = shading[0, i], shading[1, i]
        count, seen = count + 1, seen + root * root * weights[i]
    return rows[:count], seen
