from collections import defaultdict

import pytest
from mcap.reader import make_reader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from benchmarks.recordings import Messages, camera_messages, write_bag
from face_tracking_ros.analysis import analyze, rows
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.media.image_messages import decode_image, stamp_ns


def read_by_its_own_definitions(path):
    """Use the format's reference reader, and know no type beforehand."""
    types, topics = get_typestore(Stores.EMPTY), defaultdict(list)
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        for schema in reader.get_summary().schemas.values():
            assert schema.encoding == "ros2msg"
            types.register(get_types_from_msg(schema.data.decode(), schema.name))
        for schema, channel, message in reader.iter_messages():
            topics[channel.topic].append(types.deserialize_cdr(message.data, schema.name))
    return topics


def test_the_bag_holds_the_table_and_its_own_definitions(tmp_path, frames):
    mount = Messages().tf("base_link", "camera", Pose.from_quaternion((0, 1, 0, 1), (0, 0, 1)))
    images = camera_messages([frames[0] * 0, *frames])
    bag = write_bag(tmp_path / "b", [("/tf_static", 0, mount), *images])
    labels = analyze(bag, tmp_path / "out", bag=True, frame="base_link")["labels"]
    topics = read_by_its_own_definitions(tmp_path / "out/faces_bag/faces_bag.mcap")
    assert [len(topics[name]) for name in ("/head_poses", "/face_textures", "/expressions")] == [
        21
    ] * 3
    assert not topics["/head_poses"][0].faces and topics["/tf"]
    table = rows(bag, frame="base_link")
    for row, tf, main in zip(table, topics["/tf"], topics["/head_pose"], strict=True):
        (link,), (expression,) = tf.transforms, topics["/expressions"][row["frame"]].faces
        assert (link.header.frame_id, link.child_frame_id) == ("base_link", "face_0")
        assert stamp_ns(link.header) == row["stamp_ns"]
        assert (
            link.transform.translation.x
            == main.pose.position.x
            == pytest.approx(row["x"], abs=1e-6)
        )
        assert expression.label == row["expression"]
        assert expression.probabilities == pytest.approx(
            [row[f"p_{label}"] for label in labels], abs=1e-5
        )
    assert decode_image(topics["/face_textures"][-1].faces[0].image).std() > 10
