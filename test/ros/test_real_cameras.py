"""What robots really send, into one head-pose process that has default settings."""

import array
import signal
from dataclasses import replace

import cv2
import numpy as np
import pytest
from face_tracking_ros.msg import HeadPoseArray
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, RegionOfInterest
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from benchmarks.rig import ImageFeed
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose, angles_of
from face_tracking_ros.media.image_messages import stamp_ns
from face_tracking_ros.messages.heads import heads_from
from face_tracking_ros.messages.standard import camera_info_message
from face_tracking_ros.ros.message_types import make

TOPIC = "driver/image_color"
PINHOLE = Camera(640, 480, 800.0, 800.0, 319.5, 239.5)


@pytest.fixture(scope="module")
def rig(module_ros):
    module_ros.run("--source", TOPIC, "--nodes", "head_pose")
    return module_ros


@pytest.fixture(scope="module")
def poses(rig):
    return rig.record(HeadPoseArray, "head_poses")


@pytest.fixture
def feed(rig):
    with ImageFeed(rig, TOPIC) as feed:
        yield feed


@pytest.fixture
def calibrate(rig, feed, poses):
    """Publish a camera_info until it is in use, and return the heads that are then found."""

    def run(info, image, in_use, qos=qos_profile_sensor_data):
        publisher = rig.publisher(CameraInfo, "driver/camera_info", qos)
        publisher.publish(info)

        def is_used(answer):
            if qos.durability != DurabilityPolicy.TRANSIENT_LOCAL:
                publisher.publish(info)
            return in_use(heads_from(answer).camera)

        feed.until(poses, np.zeros_like(image), lambda answer: is_used(answer) and not answer.faces)
        rig.node.destroy_publisher(publisher)
        return heads_from(feed.until(poses, image))

    return run


def info_of(camera, **changes):
    info = camera_info_message(make, Header(), camera)
    for name, value in changes.items():
        setattr(info, name, value)
    return info


def raw(pixels, encoding, padding=0, **changes):
    rows = pixels.reshape(len(pixels), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)))
    data = array.array("B", rows.tobytes())
    fields = {"height": 480, "width": 640, "step": rows.shape[1], "data": data}
    return Image(encoding=encoding, **fields | changes)


def in_every_encoding(bgr):
    y, u, v = cv2.split(cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV))
    uv, vu = (np.dstack(pair)[:, ::2].reshape(y.shape) for pair in ((u, v), (v, u)))
    mosaic = bgr[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = bgr[::2, ::2, 2], bgr[1::2, 1::2, 0]
    return {
        "bgr8": bgr,
        "rgb8": bgr[..., ::-1].copy(),
        "bgra8": cv2.cvtColor(bgr, cv2.COLOR_BGR2BGRA),
        "rgba8": cv2.cvtColor(bgr, cv2.COLOR_BGR2RGBA),
        "mono8": y,
        "mono16": y.astype(np.uint16) * 257,
        "yuv422": np.dstack([uv, y]),
        "yuv422_yuy2": np.dstack([y, uv]),
        "nv21": np.vstack([y, vu[::2]]),
        "bayer_rggb8": mosaic,
    }


def assert_same_pose(found, expected, degrees=4):
    assert np.abs(angles_of(expected.rotation.T @ found.rotation)).max() < degrees
    apart_m = np.linalg.norm(found.translation - expected.translation)
    assert apart_m < 0.06 * np.linalg.norm(expected.translation)


def pose_in(answer):
    return heads_from(answer).faces[0].camera_from_head


def test_it_says_that_it_waits_for_a_topic_that_nobody_publishes(rig):
    report = rig.diagnosis("head_pose", lambda report: "nothing publishes it" in report["message"])
    assert TOPIC in report["message"] and report["level"] == 1
    assert f"waiting for images on {rig.namespace}/{TOPIC}" in rig.processes[0].log


def test_every_encoding_gives_the_same_pose_with_rows_padded_or_not(feed, poses, portrait):
    expected = pose_in(feed.until(poses, portrait))
    for encoding, pixels in in_every_encoding(portrait).items():
        for padding in (0, 24):
            assert_same_pose(pose_in(feed.until(poses, raw(pixels, encoding, padding))), expected)


def test_a_wrong_step_is_harmless_when_the_length_is_right(feed, poses, portrait):
    assert feed.until(poses, raw(portrait, "bgr8", step=640)).faces


def test_a_best_effort_camera_is_heard_after_a_reliable_one(rig, poses, portrait):
    with ImageFeed(rig, TOPIC, qos=qos_profile_sensor_data) as feed:
        assert feed.until(poses, portrait).faces


def test_compressed_images_are_found_and_read_whatever_their_format_says(rig, poses, portrait):
    jpeg = array.array("B", cv2.imencode(".jpg", portrait)[1].tobytes())
    with ImageFeed(rig, f"{TOPIC}/compressed", CompressedImage, qos_profile_sensor_data) as feed:
        for label in ("jpg", "jpeg", "rgb8; jpeg compressed bgr8", "png"):
            assert feed.until(poses, CompressedImage(format=label, data=jpeg)).faces


def test_the_resolution_may_change_midway(feed, poses, portrait):
    expected = pose_in(feed.until(poses, portrait))
    for size in ((320, 240), (1280, 960), (640, 480)):
        answer = feed.until(poses, cv2.resize(portrait, size, interpolation=cv2.INTER_AREA))
        assert (answer.camera.width, answer.camera.height) == size
        assert_same_pose(pose_in(answer), expected)


def test_an_image_without_a_frame_gets_one_in_the_namespace(rig, feed, poses, portrait):
    answer = feed.until(poses, portrait, frame_id="")
    assert answer.header.frame_id == f"{rig.namespace[1:]}/camera_optical_frame"


@pytest.mark.parametrize("at_ns", [0, 5 * 10**18 // 3, 10**9], ids=["zero", "repeated", "back"])
def test_odd_stamps_are_tracked_and_never_give_tf_a_zero(rig, feed, poses, portrait, at_ns):
    transforms = rig.record(TFMessage, "/tf")
    feed.until(poses, portrait, lambda _: transforms and len(poses) > 3, at_ns=at_ns)
    assert poses[-1].faces and stamp_ns(poses[-1].header) == at_ns
    assert all(stamp_ns(each.transforms[0].header) for each in transforms)


def test_without_a_face_the_message_is_empty_and_there_is_no_tf(rig, feed, poses, portrait):
    transforms = rig.record(TFMessage, "/tf")
    feed.until(poses, portrait, lambda _: transforms)
    empty = feed.until(poses, np.zeros_like(portrait), lambda answer: not answer.faces)
    later = feed.until(poses, portrait)
    rig.until(lambda: stamp_ns(transforms[-1].transforms[0].header) >= stamp_ns(later.header))
    assert stamp_ns(empty.header) not in [
        stamp_ns(each.transforms[0].header) for each in transforms
    ]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"data": array.array("B", bytes(100))}, "bytes of data, not 100"),
        ({"encoding": "32FC1"}, "holds depths"),
        ({"width": 0}, "empty"),
        ({"width": 10**6, "height": 10**6}, "over the limit of 8192"),
    ],
)
def test_a_malformed_image_is_dropped_with_its_cause(rig, feed, poses, portrait, changes, cause):
    process, malformed = rig.processes[0], raw(portrait, **{"encoding": "bgr8"} | changes)
    rig.until(
        lambda: cause in process.log and len(feed.sent_ns) > 8, lambda: feed.send(malformed), 0.02
    )
    refused = set(feed.sent_ns)
    assert not refused & {stamp_ns(each.header) for each in poses}
    assert feed.until(poses, portrait).faces
    assert process.log.count(cause) <= 2 and "Traceback" not in process.log


def test_a_node_that_was_held_up_skips_to_the_newest_image(rig, feed, poses, portrait):
    small, process = cv2.resize(portrait, (320, 240)), rig.processes[0]
    feed.until(poses, small, lambda _: len(poses) > 15)
    process.send_signal(signal.SIGSTOP)
    for _ in range(60):
        feed.send(small)
    backlog = feed.sent_ns[-60:]
    process.send_signal(signal.SIGCONT)
    rig.until(lambda: stamp_ns(poses[-1].header) == backlog[-1])
    assert sum(stamp_ns(each.header) in backlog for each in poses) < 30
    assert rig.diagnosis("head_pose", lambda report: "dropped: overtaken or lost" in report)


def test_a_calibration_sets_the_distance_and_one_of_zeros_means_none(rig, calibrate, portrait):
    known = calibrate(info_of(PINHOLE), portrait, lambda camera: camera.fx == 800)
    assert known.camera.calibrated
    assert rig.diagnosis("head_pose", lambda report: report["calibration"] == "yes")
    guessed = calibrate(CameraInfo(), portrait, lambda camera: not camera.calibrated)
    near, far = (heads.faces[0].camera_from_head.translation[2] for heads in (guessed, known))
    assert far / near == pytest.approx(800 / guessed.camera.fx, rel=0.08)


@pytest.mark.parametrize(
    "info",
    [
        info_of(Camera(1280, 960, 1402.0, 1402.0, 639.5, 479.5)),
        info_of(Camera(1280, 960, 1404.0, 1404.0, 639.5, 479.5), binning_x=2, binning_y=2),
        info_of(
            Camera(1280, 960, 703.0, 703.0, 419.5, 289.5),
            roi=RegionOfInterest(x_offset=100, y_offset=50, width=640, height=480),
        ),
    ],
    ids=["another resolution", "binning", "region"],
)
def test_a_calibration_is_fitted_to_the_image(calibrate, portrait, info):
    focal = info.k[0] if info.roi.width else info.k[0] / 2
    camera = calibrate(info, portrait, lambda camera: camera.fx == focal).camera
    assert (camera.width, camera.cx, camera.cy) == (640, 319.5, 239.5)


def test_a_calibration_that_was_latched_once_is_used(calibrate, portrait):
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    info = info_of(replace(PINHOLE, fx=777.0, fy=777.0))
    assert calibrate(info, portrait, lambda camera: camera.fx == 777, latched).faces


@pytest.mark.parametrize(
    ("lens", "distortion"),
    [
        ("plumb_bob", (-0.25, 0.06, 0.001, -0.001, 0.0)),
        ("rational_polynomial", (0.3, 0.01, 0.0, 0.0, 0.0, 0.6, 0.03, 0.0)),
        ("equidistant", (-0.02, 0.01, 0.0, 0.0)),
    ],
)
def test_a_distorting_lens_gives_the_right_pose_at_the_edge(calibrate, portrait, lens, distortion):
    centred = calibrate(
        info_of(PINHOLE), portrait, lambda camera: camera == replace(PINHOLE, distortion=(0.0,) * 5)
    )
    # The same scene, from a wide camera at the same place that looks 38° to one side.
    wide = Camera(800, 600, 480.0, 480.0, 399.5, 299.5, lens, distortion)
    wide_from_centred = Pose(cv2.Rodrigues(np.radians([0.0, 38.0, 0.0]))[0], np.zeros(3))
    rays = wide.rays(np.indices((800, 600), float).T.reshape(-1, 2))
    seen = wide_from_centred.inverse().apply(np.c_[rays, np.ones(len(rays))]) @ PINHOLE.matrix.T
    x, y = (seen[:, :2] / seen[:, 2:].clip(1e-3)).T.reshape(2, 600, 800).astype(np.float32)
    image = cv2.remap(portrait, x, y, cv2.INTER_LINEAR)

    (face,) = calibrate(info_of(wide), image, lambda camera: camera == wide).faces
    assert face.box[0] + face.box[2] > 720
    expected = wide_from_centred @ centred.faces[0].camera_from_head
    assert_same_pose(face.camera_from_head, expected, degrees=5)
