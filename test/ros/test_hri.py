"""The REP-155 bridge on real nodes, with the real hri_msgs where they are installed."""

from importlib.util import find_spec

import numpy as np
import pytest
from sensor_msgs.msg import Image
from tf2_msgs.msg import TFMessage

from face_tracking_ros.media.image_messages import decode_image
from face_tracking_ros.messages.standard import header_message, image_message
from face_tracking_ros.ros.message_types import make

INSTALLED = find_spec("hri_msgs") is not None
needs_hri_msgs = pytest.mark.skipif(not INSTALLED, reason="hri_msgs has no wheel")
if INSTALLED:
    from hri_msgs import msg as hri_msgs

PICTURES = ("cropped", "aligned", "frontalized")


class Scene:
    def __init__(self, ros):
        self.ros, self.faces = ros, f"{ros.namespace}/humans/faces"
        ros.run(
            "--nodes=head_pose,texture,expression,hri", parameters={"faces_namespace": self.faces}
        )
        self._camera = ros.publisher(Image, "image_raw")
        self.lists = ros.record(hri_msgs.IdsList, f"{self.faces}/tracked")

    def show(self, image, condition):
        def publish():
            header = header_message(make, self.ros.node.get_clock().now().nanoseconds, "eye")
            self._camera.publish(image_message(make, header, image))

        return self.ros.until(condition, publish)

    def arrive(self, image):
        self.lists.clear()
        (name,) = self.show(image, lambda: self.lists and self.lists[-1].ids)
        return name

    def topics(self, name):
        offered = self.ros.node.get_publisher_names_and_types_by_node("hri", self.ros.namespace)
        return {topic.rpartition("/")[2] for topic, _ in offered if name in topic}


@pytest.fixture(scope="module")
def scene(module_ros):
    return Scene(module_ros)


@needs_hri_msgs
def test_a_face_gets_the_topics_and_frames_of_the_rep(scene, portrait):
    name = scene.arrive(portrait)
    kinds = dict.fromkeys(PICTURES, Image) | {
        "roi": hri_msgs.NormalizedRegionOfInterest2D,
        "landmarks": hri_msgs.FacialLandmarks,
        "facs": hri_msgs.FacialActionUnits,
        "expression": hri_msgs.Expression,
    }
    got = {
        topic: scene.ros.record(kind, f"{scene.faces}/{name}/{topic}")
        for topic, kind in kinds.items()
    }
    transforms = scene.ros.record(TFMessage, "/tf")
    frames = {("eye", f"face_{name}"), (f"face_{name}", f"gaze_{name}")}

    def sent():
        return {(t.header.frame_id, t.child_frame_id) for m in transforms for t in m.transforms}

    scene.show(portrait, lambda: all(got.values()) and frames <= sent())
    last = {topic: messages[-1] for topic, messages in got.items()}
    assert name[0].isalpha() and {each.header.frame_id for each in last.values()} == {"eye"}
    for topic in PICTURES:
        assert (last[topic].encoding, last[topic].width, last[topic].height) == ("bgr8", 128, 128)
        assert decode_image(last[topic]).std() > 30
    roi, points = last["roi"], last["landmarks"].landmarks
    assert all(
        roi.xmin - 0.01 < p.x < roi.xmax + 0.01 and roi.ymin < p.y < roi.ymax + 0.01 for p in points
    )
    named = hri_msgs.FacialLandmarks
    assert points[named.RIGHT_PUPIL].x < points[named.NOSE].x < points[named.LEFT_PUPIL].x
    assert last["facs"].confidence[hri_msgs.FacialActionUnits.LIP_CORNER_PULLER] > 0.5
    assert hasattr(hri_msgs.Expression, last["expression"].expression.upper())
    assert 0 < last["expression"].confidence <= 1


@needs_hri_msgs
@pytest.mark.parametrize("leaving", ["the face goes", "the camera stops"])
def test_the_topics_of_someone_who_has_left_are_removed(scene, portrait, leaving):
    name = scene.arrive(portrait)
    scene.show(portrait, lambda: len(scene.topics(name)) == 7)

    def gone():
        return not scene.topics(name) and not scene.lists[-1].ids

    if leaving == "the face goes":
        scene.show(np.zeros_like(portrait), gone)
    else:
        scene.ros.until(gone)
    assert scene.arrive(portrait) != name
    assert "Traceback" not in scene.ros.processes[0].log


@pytest.mark.skipif(INSTALLED, reason="hri_msgs is installed")
def test_without_hri_msgs_one_line_says_what_is_missing(ros):
    process = ros.run("--nodes=hri")
    assert process.wait(90) == 1
    (line,) = process.log.splitlines()
    assert "needs the ROS package hri_msgs" in line
