import cv2
import numpy as np
import pandas
from face_tracking_ros.msg import ExpressionArray, HeadPoseArray

from benchmarks.recordings import camera_messages, write_bag
from face_tracking_ros.analysis import rows
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.media.image_messages import stamp_ns
from face_tracking_ros.messages.heads import heads_from


def test_the_live_nodes_give_the_rows_of_analyze(ros, tmp_path, animation):
    images = [cv2.resize(animation.image(yaw_deg=n, smile=n / 20), (320, 240)) for n in range(20)]
    camera = Camera(320, 240, 300.0, 300.0, 158.0, 121.0, distortion=(-0.1, 0.02, 0, 0, 0))
    messages = camera_messages((images + images[::-1]) * 5, "jpg", camera)
    bag = write_bag(tmp_path / "bag", messages)
    heads = ros.record(HeadPoseArray, "head_poses")
    expressions = ros.record(ExpressionArray, "expressions")
    process = ros.run(
        "--source", bag, "--speed", 0, "--no-publish-clock", parameters={"autostart": False}
    )
    offline = pandas.DataFrame(rows(bag))
    for node in ("expression", "texture", "head_pose"):
        assert ros.transition(node, "configure") and ros.transition(node, "activate")
    # The bag is played only once, so let discovery finish first.
    ros.diagnosis("expression")
    ros.transition("camera", "configure")
    ros.transition("camera", "activate")
    # Transport may lose some, but each result rests on all the frames before it.
    ros.until(lambda: min(len(heads), len(expressions)) >= 50 and process.poll() is not None)
    for message in heads:
        expected = offline[offline.stamp_ns == stamp_ns(message.header)]
        poses = [(face.id, face.camera_from_head) for face in heads_from(message).faces]
        live = [(face_id, *pose.translation, *pose.quaternion) for face_id, pose in poses]
        columns = ["face_id", "x", "y", "z", "qx", "qy", "qz", "qw"]
        np.testing.assert_allclose(live, expected[columns], atol=1e-6)
    for message in expressions:
        expected = offline[offline.stamp_ns == stamp_ns(message.header)]
        assert [face.label for face in message.faces] == list(expected.expression)
        live = [face.probabilities for face in message.faces]
        np.testing.assert_allclose(live, expected.filter(regex="^p_"), atol=1e-5)
