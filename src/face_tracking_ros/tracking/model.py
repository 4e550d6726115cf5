"""What every tracked face shares: the mesh, how its shape may vary, and the patches on it."""

from typing import NamedTuple

import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Indices
from face_tracking_ros.geometry.mesh import SELLION, Mesh
from face_tracking_ros.geometry.steps import step_slopes
from face_tracking_ros.geometry.surface import view_axes
from face_tracking_ros.geometry.wfm import load_mesh
from face_tracking_ros.tracking.corrector import perturbations
from face_tracking_ros.tracking.layout import Grid, Layout, lay_out
from face_tracking_ros.tracking.window import BLURS_PX, PIXEL_M

# The network pulls faces towards its mean, so real ones vary more than the units that it gave.
_SHAPE_SPREAD = 1.5
# Candide-3's shape units are drawn far larger than people vary.
_LARGEST_SHAPE_UNIT_M = 0.004
# Smooth changes of relief, which landmarks cannot see: their reach and size, in metres.
_RELIEF = ((0.05, 0.003), (0.02, 0.0025))
_RELIEF_UNITS = 20
_RELIEF_SYMMETRY = 0.7
# A vertex that expressions move this far counts half in the rigid pose.
_HALF_RIGID_M = 0.012
# The filters reach this far, so nearer the outline they see hair and background.
_RIM_M = 0.008
_MIDFACE_M = -0.02
# A vertex that its group's units move this far counts fully in measuring them.
_MOBILE_M = 0.008
# Each unit is perturbed so that the vertex that it moves most goes this far.
_REACH_M = 0.0007
_HAIR_M = np.linspace(0, 0.028, 8)
# Points are two blurs apart, and a cell of the rigid patches is about the size of an eye.
_INNER, _MIDDLE, _OUTER = (PIXEL_M * blur for blur in BLURS_PX)
_FINE = Grid(spacing=0.005, cell=0.024, blurs=(_INNER, _MIDDLE), least_weight=0.15)
_COARSE = Grid(spacing=0.008, cell=0.032, blurs=(_MIDDLE, _OUTER), least_weight=0.15)
_ANIMATED = Grid(spacing=0.0042, cell=0.05, blurs=(_INNER, _MIDDLE), least_weight=0.3)


class UnitGroup(NamedTuple):
    """Animation units that are measured together, and the patch that shows them."""

    units: Indices
    layout: Layout
    perturbed: tuple[Floats, Floats]
    """(m, units) small amounts of them, and the (m, points, 3) motions that those make."""


class Marked(NamedTuple):
    """The vertices that the network has landmarks for."""

    landmarks: Indices
    vertices: Floats
    normals: Floats
    inside: Floats
    units: Floats
    """(vertices, 3, units): the shape units and then the animation units."""


class HeadModel:
    """A mesh made ready for tracking. Shape coefficients have a standard deviation of one."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        reference = load_mesh()
        # Ours says how each part of a face moves, whichever units the user's mesh has.
        nearest = _distances(mesh.vertices, reference.vertices).argmin(axis=1)
        mobility = np.linalg.norm(reference.animation_units, axis=(0, 2))[nearest]
        self.rigidity: Floats = 1 / (1 + (mobility / _HALF_RIGID_M) ** 2)
        outline = reference.vertices[reference.outline]
        margin = _distances(mesh.vertices[:, 1:], outline[:, 1:]).min(axis=1)
        beyond = mesh.vertices[:, 2] > outline[:, 2].max()
        self.inside: Floats = np.where(beyond, 0, np.minimum(margin / _RIM_M, 1))
        self.inside[mesh.outline] = 0
        upper = outline[outline[:, 2] > -0.02]
        outward = (upper - (0, 0, -0.03)) * (0, 1, 1)
        outward = outward / np.linalg.norm(outward, axis=1, keepdims=True) - (0.8, 0, 0)
        self.hair = np.concatenate([upper + reach * outward for reach in _HAIR_M])
        """Points above and beside the face."""
        self.hull = np.r_[mesh.outline, mesh.vertices[:, 0].argmax()]
        """The vertices that bound the face in an image: the outline and the nose."""
        self.shape_units = self._keeping_the_frame(np.r_[self._own_units(), self._relief_units()])
        self.fine = lay_out(mesh, _FINE, self.rigidity * self.inside)
        self.coarse = lay_out(mesh, _COARSE, self.rigidity**0.5 * self.inside)
        self.unit_groups = self._unit_groups()
        normals = self.fine.normals / np.linalg.norm(self.fine.normals, axis=1, keepdims=True)
        self.fine_axes = np.array([view_axes(normal) for normal in normals])
        """(points, 3, 3): as columns, the normal and two tangents at each of the fine patch's."""
        tangents = self.fine_axes.transpose(2, 0, 1)[1:]
        self.fine_probes: Floats = np.r_[0 * tangents[:1], tangents, -tangents]
        shifts = self.fine.surface.at(self.shape_units.transpose(1, 0, 2).reshape(len(nearest), -1))
        relief = np.einsum("nki,ni->nk", shifts.reshape(len(normals), -1, 3), normals)
        self.fine_relief: Floats = np.ascontiguousarray(relief, np.float32)
        """(points, shape units): how far each unit lifts each point of the fine patch."""
        bound = np.flatnonzero(mesh.landmarks >= 0)
        units = np.r_[self.shape_units, mesh.animation_units].transpose(1, 2, 0)
        parts = mesh.landmarks, mesh.vertices, mesh.normals(mesh.vertices), self.inside, units
        self.marked = Marked(*(np.ascontiguousarray(part[bound]) for part in parts))

    def neutral(self, shape: Floats) -> Floats:
        """Return the vertices of a face at rest."""
        return self.mesh.vertices + _combined(shape, self.shape_units)

    def animate(self, neutral: Floats, animation: Floats) -> Floats:
        """Return the vertices of a face that moves."""
        return neutral + _combined(animation, self.mesh.animation_units)

    def _unit_groups(self) -> list[UnitGroup]:
        """Split the units into those of the eyes and those of the mouth, which move apart."""
        units = self.mesh.animation_units
        sizes = np.linalg.norm(units, axis=2)
        upper = sizes @ (self.mesh.vertices[:, 2] - _MIDFACE_M) > 0
        groups = []
        for which in (
            np.flatnonzero((upper == side) & sizes.any(axis=1)) for side in (True, False)
        ):
            mobility = np.linalg.norm(sizes[which], axis=0)
            layout = lay_out(
                self.mesh, _ANIMATED, np.minimum(mobility / _MOBILE_M, 1) * self.inside
            )
            if len(layout.weights):
                motions = np.array([layout.surface.at(unit) for unit in units[which]])
                shifts = perturbations(2 * len(which) + 2, len(which))
                shifts = shifts * _REACH_M / (np.abs(motions).max(axis=(1, 2)) + 1e-6)
                groups.append(UnitGroup(which, layout, (shifts, np.tensordot(shifts, motions, 1))))
        return groups

    def _own_units(self) -> Floats:
        units = self.mesh.shape_units
        sizes = np.abs(units).max(axis=(1, 2), initial=1e-9)
        spreads: Floats = np.minimum(_SHAPE_SPREAD, _LARGEST_SHAPE_UNIT_M / sizes)
        return units * spreads[:, None, None]

    def _relief_units(self) -> Floats:
        """Return the main modes of a Gaussian process that pushes the surface out and in."""
        vertices = self.mesh.vertices
        sides = ((1.0, vertices), (_RELIEF_SYMMETRY, vertices * (1, -1, 1)))
        covariance = sum(
            share * size**2 * np.exp(-0.5 * (_distances(vertices, others) / reach) ** 2)
            for reach, size in _RELIEF
            for share, others in sides
        )
        variances, modes = np.linalg.eigh(covariance / (1 + _RELIEF_SYMMETRY))
        heights = (modes[:, -_RELIEF_UNITS:] * np.sqrt(np.abs(variances[-_RELIEF_UNITS:]))).T
        return np.asarray(heights[:, :, None] * (1, 0, 0))

    def _keeping_the_frame(self, units: Floats) -> Floats:
        """Take from each unit whatever would turn the face, rescale it or move its sellion."""
        mesh = self.mesh
        rigid = step_slopes(mesh.vertices[:, None], np.tile(np.eye(3), (len(mesh.vertices), 1, 1)))
        weights = np.repeat(self.rigidity * self.inside, 3)[:, None] ** 0.5
        flat, rigid = units.reshape(len(units), -1).T, rigid.reshape(-1, 6)
        flat = flat - rigid @ np.linalg.lstsq(weights * rigid, weights * flat, rcond=None)[0]
        units = flat.T.reshape(units.shape)
        growth = mesh.pupil_offset(units)[:, 1] / mesh.pupil_offset(mesh.vertices)[1]
        units = units - growth[:, None, None] * mesh.vertices
        return np.ascontiguousarray(units - units[:, mesh.vertices_at(SELLION)])


def _combined(amounts: Floats, units: Floats) -> Floats:
    return np.asarray(amounts.dot(units.reshape(len(units), units.shape[1] * 3)).reshape(-1, 3))


def _distances(some: Floats, others: Floats) -> Floats:
    return np.asarray(np.linalg.norm(some[:, None] - others, axis=2))
