"""Heads as RViz markers."""

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from face_tracking_ros.geometry.mesh import Mesh
from face_tracking_ros.messages.heads import Heads
from face_tracking_ros.messages.standard import Message, header_message, pose_message
from face_tracking_ros.ros.message_types import make

# So that a face does not hang in RViz after the node has gone.
_LIFETIME = Duration(sec=1)
_MESH_COLOUR = ColorRGBA(r=0.3, g=0.85, b=1.0, a=0.9)
_ARROW_COLOUR = ColorRGBA(r=1.0, g=0.3, b=0.2, a=1.0)


def head_markers(heads: Heads, mesh: Mesh) -> Message:
    """Return each face's mesh, and an arrow along its x axis, in place of the last ones."""
    header = header_message(make, heads.stamp_ns, heads.frame_id)
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for face in heads.faces:
        pose = pose_message(make, face.camera_from_head)
        shared = {"header": header, "id": face.slot, "pose": pose, "lifetime": _LIFETIME}
        points = [Point(x=x, y=y, z=z) for x, y, z in face.vertices.tolist()]
        lines = [points[end] for end in mesh.edges.ravel().tolist()]
        markers += [
            Marker(
                ns="mesh",
                type=Marker.LINE_LIST,
                points=lines,
                scale=Vector3(x=0.001),
                color=_MESH_COLOUR,
                **shared,
            ),
            Marker(
                ns="direction",
                type=Marker.ARROW,
                scale=Vector3(x=0.25, y=0.008, z=0.008),
                color=_ARROW_COLOUR,
                **shared,
            ),
        ]
    return MarkerArray(markers=markers)
