"""`face-tracking run`, seen from another process."""

import math
import signal
from itertools import pairwise
from pathlib import Path
from statistics import median

import psutil
import pytest
from face_tracking_ros.msg import HeadPoseArray
from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from face_tracking_ros.media.image_messages import decode_image, stamp_ns

CALIBRATION = """\
image_width: 640
image_height: 480
camera_matrix: {rows: 3, cols: 3, data: [700, 0, 320, 0, 700, 240, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [0, 0, 0, 0, 0]}
"""


@pytest.fixture(scope="module")
def calibration(tmp_path_factory):
    path = tmp_path_factory.mktemp("calibration") / "my camera.yaml"
    path.write_text(CALIBRATION)
    return path


@pytest.fixture(scope="module")
def left(module_ros, clip, calibration):
    return module_ros.run(
        "--source", clip, "--loop", "--camera-info", calibration, namespace="left"
    )


def by_stamp(messages):
    return {stamp_ns(each.header): each for each in messages}


def test_nearly_every_image_gets_a_pose_and_tf_with_its_stamp(module_ros, left):
    infos = module_ros.record(CameraInfo, "left/camera_info")
    poses = module_ros.record(HeadPoseArray, "left/head_poses")
    mains = module_ros.record(PoseStamped, "left/head_pose")
    tf = module_ros.record(TFMessage, "/tf")
    module_ros.until(lambda: infos and poses and mains and tf)
    infos.clear()
    module_ros.until(lambda: len(infos) > 110)

    stamps = [stamp_ns(info.header) for info in infos[:100]]
    heads, main = by_stamp(poses), by_stamp(mains)
    transforms = by_stamp(each.transforms[0] for each in tf)
    whole = [at for at in stamps if at in transforms and at in main and heads[at].faces]
    assert len(whole) >= 95
    assert median(b - a for a, b in pairwise(stamps)) == pytest.approx(1e9 / 30, rel=0.01)
    (face,), transform = heads[whole[0]].faces, transforms[whole[0]]
    assert face.pose.pose == main[whole[0]].pose
    assert face.pose.pose.orientation == transform.transform.rotation
    assert face.child_frame_id == transform.child_frame_id
    assert transform.header.frame_id == infos[0].header.frame_id
    assert heads[whole[0]].calibrated and heads[whole[0]].camera.k[0] == infos[0].k[0] == 700
    # She turns to her left in the clip's first seconds.
    assert max(math.degrees(heads[at].faces[0].yaw) for at in whole) > 8


def test_images_and_markers_are_there_for_those_who_subscribe(module_ros, ros, left):
    name = f"{module_ros.namespace}/left"
    images = ros.record(Image, f"{name}/image_raw", 5)
    drawn = ros.record(Image, f"{name}/debug_image", 5)
    markers = ros.record(MarkerArray, f"{name}/head_markers", 5)
    shared = ros.until(lambda: markers and by_stamp(images).keys() & by_stamp(drawn).keys())
    plain, overlay = (decode_image(by_stamp(each)[min(shared)]) for each in (images, drawn))
    assert plain.shape == (480, 640, 3) and 0.01 < (plain != overlay).mean() < 0.5
    clear, mesh, arrow = markers[-1].markers
    assert clear.action == Marker.DELETEALL and len(mesh.points) > 100 and arrow.pose == mesh.pose


def test_two_cameras_share_no_tf_frame_and_a_killed_node_rejoins(module_ros, left, clip):
    ros = module_ros
    camera = ("--source", clip, "--loop", "--nodes", "camera")
    commands = [camera, ("--nodes", "head_pose")]
    processes = [ros.run(*command, namespace="right") for command in commands]
    poses, tf = ros.record(HeadPoseArray, "right/head_poses"), ros.record(TFMessage, "/tf")

    def pairs():
        return {(one.header.frame_id, one.child_frame_id) for each in tf for one in each.transforms}

    ros.until(lambda: len(pairs()) > 1)
    prefixes = [f"{ros.namespace[1:]}/{side}" for side in ("left", "right")]
    assert pairs() == {(f"{each}/camera_optical_frame", f"{each}/face_0") for each in prefixes}

    for process, command in zip(processes, commands, strict=True):
        segments = shared_memory_of(process)
        process.stop(signal.SIGKILL)
        killed_ns = ros.node.get_clock().now().nanoseconds
        ros.run(*command, namespace="right")
        ros.until(
            lambda at=killed_ns: poses and poses[-1].faces and stamp_ns(poses[-1].header) > at
        )
        for path in segments:
            path.unlink(missing_ok=True)
    for process in ros.processes[-2:]:
        assert process.stop() == 0


def shared_memory_of(process):
    """The files of the process's own segments, which it holds locks on."""
    locks = [Path(each.path) for each in psutil.Process(process.pid).open_files()]
    locks = [path for path in locks if path.match("/dev/shm/fastrtps_*_el")]
    locks = [path for path in locks if "port" not in path.name]
    return [*locks, *(path.with_name(path.name.removesuffix("_el")) for path in locks)]


def test_a_subscriber_that_has_stopped_reading_holds_nothing_up(module_ros, ros, left):
    name = f"{module_ros.namespace}/left"
    subscriber = ros.spawn(
        left.args[0],
        "-c",
        "import rclpy, sensor_msgs.msg as m; rclpy.init(); node = rclpy.create_node('slow');"
        f"node.create_subscription(m.Image, '{name}/image_raw', lambda _: print('got'), 10)\n"
        "try: rclpy.spin(node)\nexcept BaseException: node.destroy_node(); rclpy.try_shutdown()",
        environment={"PYTHONUNBUFFERED": "1"},
    )
    ros.until(lambda: "got" in subscriber.log)
    subscriber.send_signal(signal.SIGSTOP)
    poses = ros.record(HeadPoseArray, f"{name}/head_poses")
    # More images than the shared memory holds.
    ros.until(lambda: len(poses) > 60)
    gaps_ns = [stamp_ns(b.header) - stamp_ns(a.header) for a, b in pairwise(poses)]
    assert sorted(gaps_ns)[len(gaps_ns) * 3 // 4] < 1e8


def test_sigterm_ends_it_with_no_traceback_and_nothing_left(module_ros, left):
    assert module_ros.state("left/head_pose") == "active"
    segments = shared_memory_of(left)
    assert segments and not psutil.Process(left.pid).children()
    assert left.stop(signal.SIGTERM) == 0
    assert "Traceback" not in left.log and "ERROR" not in left.log
    assert not any(path.exists() for path in segments)


def test_a_driver_with_the_default_dds_buffers_loses_almost_no_image(ros, clip):
    ros.run("--source", "image_raw", "--nodes", "head_pose")
    plain = {"FASTDDS_BUILTIN_TRANSPORTS": "DEFAULT", "FASTRTPS_DEFAULT_PROFILES_FILE": None}
    ros.run("--source", clip, "--loop", "--nodes", "camera", environment=plain)
    infos, poses = ros.record(CameraInfo, "camera_info"), ros.record(HeadPoseArray, "head_poses")
    ros.until(lambda: len(poses) > 15)
    infos.clear()
    ros.until(lambda: len(infos) > 70)
    # A loaded machine skips some, but best effort would lose more than half.
    assert len(by_stamp(infos[:60]).keys() & by_stamp(poses).keys()) > 45


def test_it_ends_by_itself_with_the_recording(ros, clip):
    process = ros.run("--source", clip, "--speed", "0")
    assert process.wait(90) == 0
    assert "the recording has ended" in process.log and "Traceback" not in process.log


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--source", "{}/absent.mp4"], "does not exist"),
        (["--source", "{}/empty.mp4"], "is empty"),
        (["--source", "{}/text.mp4"], "text.mp4"),
        (["--source", "/dev/video987"], "no camera at /dev/video987"),
        (["--source", "no such place"], "neither an existing path nor a topic"),
        (["--source", "x", "--mesh", "{}/text.mp4"], "text.mp4"),
        (["--source", "x", "--camera-info", "{}/text.mp4"], "cannot use the calibration"),
        (["--source", "x", "--ros-args", "-p", "max_faces:=99"], "max_faces must be from 1 to"),
        (["--source", "x", "--ros-args", "--params-file", "{}/text.mp4"], "ros__parameters"),
        (["--sauce", "0"], "--sauce is not an option"),
        (["--nodes", "head"], "there is no node 'head'"),
    ],
)
def test_what_cannot_run_gets_one_line_and_a_failure(ros, tmp_path, arguments, cause):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("colour: blue\n")
    nodes = [] if "--nodes" in arguments else ["--nodes", "camera,head_pose"]
    process = ros.run(*nodes, *[each.format(tmp_path) for each in arguments])
    assert process.wait(90) == 1
    (line,) = process.log.splitlines()
    assert line.startswith("error: ") and cause in line


@pytest.mark.parametrize("moment", ["importing", "configuring"])
def test_a_signal_that_a_library_swallows_still_ends_it(ros, patched, moment):
    # Numba calls Python through ctypes, which prints exceptions and goes on.
    target = {"importing": "catalogue.node_class", "configuring": "process.ignored_keys"}[moment]
    command = patched(f"""
        import ctypes, signal
        from face_tracking_ros.ros import {target.partition(".")[0]}

        def interrupted(*arguments, original={target}):
            ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
            return original(*arguments)

        {target} = interrupted
    """)
    process = ros.run("--nodes", "gaze", command=command)
    assert process.wait(90) in (0, -signal.SIGINT) and "Traceback" not in process.log
