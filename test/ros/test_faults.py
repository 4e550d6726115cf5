"""Bad parameters and bad plugins, in one process that must survive them all."""

import math
import os
import time

import cv2
import pytest
from face_tracking_ros.msg import HeadPoseArray
from rcl_interfaces.srv import DescribeParameters

from face_tracking_ros.media.image_messages import stamp_ns

PLUGIN = """
import time
from pathlib import Path

from face_tracking_ros.estimators.cca import CCA

class Moody(CCA):
    def predict(self, residuals):
        mood = Path(__file__).with_name("mood").read_text()
        if mood == "raise":
            raise ZeroDivisionError("out of luck")
        if mood == "slow":
            time.sleep(0.03)
        return super().predict(residuals) * (float("nan") if mood == "nan" else 1)
"""
PARAMETERS = """
/**:
  ros__parameters: {max_facse: 2, pupil_distance_m: 0.06, loop: true}
/**/camera:
  ros__parameters: {max_faces: 2}
/**/head_poze:
  ros__parameters: {max_faces: 2}
head_pose:
  ros__parameters: {max_faces: 2}
some_other_node:
  ros__parameters: {wheels: 4}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    (folder / "moody.py").write_text(PLUGIN)
    (folder / "mood").write_text("")
    (folder / "parameters.yaml").write_text(PARAMETERS)
    (metadata := folder / "moody-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: moody\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(
        "[face_tracking_ros.estimators]\nmoody = moody:Moody\nabsent = absent:Absent\n"
    )
    return folder


@pytest.fixture(scope="module")
def rig(module_ros, folder, clip):
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    module_ros.run(
        *("--source", clip, "--nodes", "camera,head_pose"),
        ros_arguments=["--params-file", folder / "parameters.yaml"],
        environment={"PYTHONPATH": path},
    )
    return module_ros


@pytest.fixture(scope="module")
def poses(rig):
    return rig.record(HeadPoseArray, "head_poses")


@pytest.fixture
def mood(rig, folder, poses):
    def change(text):
        (folder / "next").write_text(text)
        (folder / "next").replace(folder / "mood")

    assert rig.set("head_pose", estimator="moody").successful
    wait_for_a_face(rig, poses)
    yield change
    change("")
    wait_for_a_face(rig, poses)


def wait_for_a_face(rig, poses):
    since_ns = time.time_ns()
    rig.until(lambda: poses and poses[-1].faces and stamp_ns(poses[-1].header) > since_ns)


def test_keys_that_would_be_ignored_are_reported_and_the_rest_are_used(rig):
    assert rig.get("head_pose", "pupil_distance_m") == 0.06
    log = rig.processes[0].log
    assert "'max_facse'; did you mean 'max_faces'?" in log
    assert "'max_faces' is not a parameter of camera" in log
    assert "no node 'head_poze'; did you mean 'head_pose'?" in log
    assert "write /**/head_pose" in log
    assert "wheels" not in log and "some_other_node" not in log and "'loop'" not in log


def test_parameters_are_described_with_their_ranges(rig):
    service = "head_pose/describe_parameters"
    (found,) = rig.call(DescribeParameters, service, names=["max_faces"]).descriptors
    assert "faces" in found.description and found.integer_range[0].from_value == 1


@pytest.mark.parametrize(
    ("node", "name", "value", "reason"),
    [
        ("head_pose", "max_faces", 0, "out of range"),
        ("head_pose", "max_faces", "many", "must be a whole number"),
        ("head_pose", "max_faces", None, "must be a whole number"),
        ("head_pose", "pupil_distance_m", float("nan"), "out of range"),
        ("head_pose", "estimator", "magic", "no estimator 'magic'"),
        ("head_pose", "estimator", "absent", "cannot be loaded"),
        ("head_pose", "mesh", "/absent.wfm", "absent.wfm"),
        ("head_pose", "camera_info", "/absent.yaml", "absent.yaml"),
        ("camera", "source", "/absent.mp4", "does not exist"),
    ],
)
def test_a_bad_parameter_is_rejected_and_the_old_value_stays(rig, poses, node, name, value, reason):
    before = rig.get(node, name)
    result = rig.set(node, **{name: value})
    assert not result.successful and reason in result.reason
    assert rig.get(node, name) == before
    wait_for_a_face(rig, poses)


def test_the_estimator_and_the_source_can_be_swapped_while_running(rig, poses, portrait, tmp_path):
    assert rig.set("head_pose", estimator="kcca").successful
    assert rig.diagnosis("head_pose", lambda report: report["estimator"] == "kcca")
    clip = rig.get("camera", "source")
    cv2.imwrite(str(tmp_path / "1.png"), portrait[:400])
    assert rig.set("camera", source=str(tmp_path)).successful
    rig.until(lambda: poses and poses[-1].faces and poses[-1].camera.height == 400)
    assert rig.set("camera", source=clip).successful


@pytest.mark.parametrize(("fault", "cause"), [("raise", "out of luck"), ("nan", "returned NaN")])
def test_a_plugin_that_fails_gets_no_pose_published(rig, poses, mood, fault, cause):
    mood(fault)
    since_ns = time.time_ns()
    assert rig.diagnosis("head_pose", lambda report: cause in report["message"])["level"] == 1
    later = [face for each in poses if stamp_ns(each.header) > since_ns for face in each.faces]
    assert not [face for face in later if face.state == face.TRACKED or not math.isfinite(face.yaw)]
    assert "Traceback" not in rig.processes[0].log


def test_under_overload_old_frames_are_dropped_so_that_latency_stays_bounded(rig, poses, mood):
    mood("slow")
    poses.clear()
    rig.until(lambda: len(poses) > 20)
    # A queue would hand over every frame, each later than the last.
    assert stamp_ns(poses[20].header) - stamp_ns(poses[0].header) > 1.3 * 20 * 1e9 / 30
    report = rig.diagnosis("camera", lambda report: report["latency_max_ms"])
    assert int(report["dropped: late"]) > 0 and float(report["latency_max_ms"]) < 500
