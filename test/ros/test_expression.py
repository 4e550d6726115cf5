"""The texture and expression nodes, each in a process of its own."""

import pytest
from face_tracking_ros.msg import ExpressionArray, FaceTexture, FaceTextureArray, HeadPoseArray
from face_tracking_ros.srv import ChooseFace, FreezeFace, ProfileFile, TeachLabel
from sensor_msgs.msg import Image

from benchmarks.rig import ImageFeed
from face_tracking_ros.messages.standard import header_message, image_message
from face_tracking_ros.ros.message_types import make


class Nodes:
    def __init__(self, ros, animation):
        self.ros, self.feed = ros, ImageFeed(ros)
        for node in ("head_pose", "texture", "expression"):
            ros.run("--source", "image_raw", "--nodes", node)
        self.expressions = ros.record(ExpressionArray, "expressions")
        self.rest, self.smile, self.nobody = (
            image_message(make, header_message(make, 0, ""), image)
            for image in (animation.image(), animation.image(smile=1), 0 * animation.image())
        )

    def until(self, image, label, **fields):
        """Show an image until its face is read so, and return the face."""

        def read(array):
            wanted = dict(fields, label=label)
            return array.faces and all(getattr(array.faces[0], k) == v for k, v in wanted.items())

        return self.feed.until(self.expressions, image, read).faces[0]

    def hold(self, image, seconds):
        start_s = self.feed.until(self.expressions, image).faces[0].adapted_seconds
        self.feed.until(
            self.expressions,
            image,
            lambda a: a.faces and a.faces[0].adapted_seconds > start_s + seconds,
        )

    def call(self, kind, name, **fields):
        return self.ros.call(kind, f"expression/{name}", **fields)


@pytest.fixture(scope="module")
def nodes(module_ros, animation):
    return Nodes(module_ros, animation)


def test_each_output_carries_its_images_header(nodes):
    textures, sheets = (
        nodes.ros.record(FaceTextureArray, "face_textures"),
        nodes.ros.record(Image, "texture_image"),
    )
    heads = nodes.ros.record(HeadPoseArray, "head_poses")

    def in_all(array):
        return array.faces and all(
            any(m.header == array.header for m in each) for each in (textures, sheets, heads)
        )

    array = nodes.feed.until(nodes.expressions, nodes.rest, in_all)
    face = next(each for each in textures if each.header == array.header).faces[0]
    assert (face.id, face.image.encoding, face.confidence.encoding) == (
        array.faces[0].id,
        "bgr8",
        "mono8",
    )
    assert (sheets[-1].height, sheets[-1].width) == (96, 96)
    assert len(array.faces[0].action_units) == len(array.action_unit_names) == 15
    assert sum(array.faces[0].probabilities) == pytest.approx(1)


def test_a_profile_is_taught_saved_forgotten_and_loaded(nodes, tmp_path):
    path = str(tmp_path / "my face.npz")
    nodes.until(nodes.rest, "neutral", reference="found")
    assert nodes.call(ChooseFace, "set_neutral").success
    nodes.until(nodes.smile, "happy", reference="given")
    nodes.hold(nodes.smile, 1.5)
    assert nodes.call(TeachLabel, "teach", label="pleased").success
    nodes.until(nodes.smile, "pleased")
    assert nodes.call(FreezeFace, "freeze").success
    nodes.until(nodes.smile, "pleased", adaptation="frozen")
    assert nodes.call(ProfileFile, "save_profile", path=path).success
    assert nodes.call(ChooseFace, "reset").success
    nodes.until(nodes.smile, "happy", reference="none")
    assert nodes.call(ProfileFile, "load_profile", path=path).success
    nodes.until(nodes.smile, "pleased", adaptation="adapting")

    (tmp_path / "damaged.npz").write_bytes(b"PK")
    refusal = nodes.call(ProfileFile, "load_profile", path=str(tmp_path / "damaged.npz"))
    assert (refusal.success, "damaged" in refusal.message) == (False, True)
    assert (
        "damaged"
        in nodes.ros.set("expression", expression_model=str(tmp_path / "damaged.npz")).reason
    )
    assert nodes.ros.set("expression", adapt=False).successful
    nodes.until(nodes.smile, "pleased", adaptation="off")


def test_a_malformed_texture_is_dropped_and_the_node_goes_on(nodes):
    publisher, bad = (
        nodes.ros.publisher(FaceTextureArray, "face_textures"),
        FaceTextureArray(faces=[FaceTexture()]),
    )
    nodes.ros.diagnosis(
        "expression",
        lambda report: report["level"] > 0 and "waiting" not in report["message"],
        lambda: publisher.publish(bad),
    )
    nodes.until(nodes.rest, "neutral")


def test_services_say_when_there_is_no_such_face(nodes):
    nodes.feed.until(nodes.expressions, nodes.nobody, lambda array: not array.faces)
    assert nodes.call(ChooseFace, "reset").message == "there is no face in view"
    assert nodes.call(FreezeFace, "freeze", id=99).message == "there is no face 99"


def test_the_texture_node_takes_nothing_in_until_someone_listens(ros):
    ros.run("--source", "image_raw", "--nodes", "texture")
    ros.until(lambda: ros.state("texture") == "active")
    ros.diagnosis("texture")
    topic = f"{ros.namespace}/head_poses"
    assert ros.node.count_subscribers(topic) == 0
    ros.record(FaceTextureArray, "face_textures")
    ros.until(lambda: ros.node.count_subscribers(topic) == 1)
