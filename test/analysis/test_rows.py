import shutil
from dataclasses import replace

import cv2
import numpy as np
import pandas
import pytest

from benchmarks.recordings import EPOCH_NS, PERIOD_NS, Messages, camera_messages, write_bag
from face_tracking_ros.analysis import analyze, rows
from face_tracking_ros.errors import InputError, SettingError
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose, rotation_from_angles

PUBLIC_COLUMNS = "frame stamp face_id x y z qx qy qz qw yaw pitch roll confidence expression"
BASE_FROM_OPTICAL = Pose.from_quaternion((-0.5, 0.5, -0.5, 0.5), (0.1, 0, 1.2))


def without_origin(table):
    origin = ("stamp", "stamp_ns", "frame_id", "file")
    return [{name: value for name, value in row.items() if name not in origin} for row in table]


def pose_of(row):
    return Pose.from_quaternion([row[f"q{axis}"] for axis in "xyzw"], [row[axis] for axis in "xyz"])


def test_each_frame_has_a_row_that_follows_the_head(video_rows):
    table = pandas.DataFrame(video_rows)
    assert list(table.columns[:15]) == PUBLIC_COLUMNS.split()
    assert list(table.frame) == list(range(20)) and table.stamp[19] == 0.76
    assert 7 < table.yaw[19] - table.yaw[0] < 20
    assert pose_of(video_rows[19]).head_angles_deg[0] == pytest.approx(table.yaw[19], abs=1e-3)


@pytest.mark.parametrize(
    ("storage", "compression", "kind"),
    [("mcap", "storage", "raw"), ("sqlite3", "file", "png"), ("ros1", "lz4", "raw")],
)
def test_a_bag_gives_the_rows_of_the_video(
    tmp_path, frames, video_rows, storage, compression, kind
):
    messages = camera_messages(frames, kind, ros1=storage == "ros1")
    path = write_bag(
        tmp_path / ("b.bag" if storage == "ros1" else "b"), messages, storage, compression
    )
    found = list(rows(path))
    assert without_origin(found) == without_origin(video_rows)
    assert found[3]["stamp_ns"] == EPOCH_NS + 3 * PERIOD_NS


def test_a_folder_gives_the_rows_of_the_video(tmp_path, frames, video_rows):
    for index, image in enumerate(frames):
        cv2.imwrite(str(tmp_path / f"{index}.png"), image)
    assert without_origin(rows(tmp_path, fps=25)) == without_origin(video_rows)


def test_csv_and_parquet_hold_the_same_rows(tmp_path, video, video_rows):
    analyze(video, tmp_path, parquet=True)
    table = pandas.read_csv(tmp_path / "faces.csv", na_filter=False)
    pandas.testing.assert_frame_equal(table, pandas.DataFrame(video_rows), rtol=1e-12)
    assert pandas.read_parquet(tmp_path / "faces.parquet").to_dict("records") == video_rows


def test_stills_are_numbered_by_name_and_a_name_is_never_a_formula(tmp_path, frames):
    names = ["=1+1.png", "a blank.png", 'b,"é".png']
    for name, image in zip(names, [frames[19], frames[0] * 0, frames[0]], strict=True):
        cv2.imwrite(str(tmp_path / name), image)
    analyze(tmp_path, tmp_path / "out", stills=True)
    table = pandas.read_csv(tmp_path / "out/faces.csv")
    assert list(table.frame) == [0, 2] and list(table.file) == ["'=1+1.png", names[2]]


def test_a_smile_is_read_against_the_neutral_photo(tmp_path, data):
    (tmp_path / "photos").mkdir()
    neutral, smile = sorted(data.glob("london/**/*_0[38].jpg"), key=lambda path: path.name)[:2]
    for photo in (neutral, smile):
        shutil.copy(photo, tmp_path / "photos")
    table = pandas.DataFrame(rows(tmp_path / "photos", stills=True, neutral=neutral, adapt=False))
    assert list(table.expression) == ["neutral", "happy"] and table.p_happy[1] > 0.5
    assert np.allclose(table.filter(regex="^p_").sum(axis=1), 1, atol=1e-5)
    assert table.au_lip_corner_puller[1] > table.au_lip_corner_puller[0] + 0.2


def test_start_and_end_count_from_the_first_frame(bag):
    assert [row["frame"] for row in rows(bag, start=0.2, end=0.4)] == [5, 6, 7, 8, 9]


def test_the_calibration_of_a_bag_sets_the_distance(tmp_path, frames, video_rows):
    camera = replace(Camera.guess(640, 480), fx=1280, fy=1280)
    (row,) = rows(write_bag(tmp_path / "b", camera_messages(frames[:1], camera=camera)))
    assert row["z"] == pytest.approx(2 * video_rows[0]["z"], rel=0.1)


def test_a_calibration_that_lies_the_other_way_is_refused(tmp_path, frames):
    bag = write_bag(tmp_path / "b", camera_messages(frames[:1], camera=Camera.guess(240, 320)))
    with pytest.raises(InputError, match="is for 240x320, but the images are 320x240"):
        list(rows(bag))


def neck_at(frame):
    return Pose(rotation_from_angles(2 * frame, 0, 0), np.array([0.01 * frame, 0, 0]))


@pytest.fixture(scope="module")
def robot_bag(tmp_path_factory, frames):
    """The neck is published slowly and late, and only up to frame 16."""
    tf = Messages().tf
    messages = [*camera_messages(frames)]
    messages.append(("/tf_static", EPOCH_NS + 10**9, tf("neck", "camera", BASE_FROM_OPTICAL)))
    for frame in range(0, 17, 4):
        stamp_ns = EPOCH_NS + frame * PERIOD_NS
        messages.append(
            ("/tf", stamp_ns + 10**8, tf("base_link", "neck", neck_at(frame), stamp_ns))
        )
    return write_bag(tmp_path_factory.mktemp("robot") / "b", sorted(messages, key=lambda m: m[1]))


def test_poses_in_a_robot_frame_use_the_transform_at_each_stamp(robot_bag, video_rows):
    with pytest.warns(UserWarning, match="3 frames skipped: no transform"):
        found = list(rows(robot_bag, frame="base_link"))
    for row, seen in zip(found, video_rows[:17], strict=True):
        expected = neck_at(row["frame"]) @ BASE_FROM_OPTICAL @ pose_of(seen)
        assert np.allclose(pose_of(row).apply(np.eye(3)), expected.apply(np.eye(3)), atol=1e-5)
        assert (row["frame_id"], row["yaw"]) == ("base_link", seen["yaw"])
    assert abs(found[0]["frame_yaw"]) > 160


def test_a_frame_that_cannot_be_had_is_refused_with_those_that_can(robot_bag, bag, video):
    for source, said in [
        (robot_bag, "no base, only base_link, camera, neck"),
        (bag, "needs /tf"),
        (video, "needs a bag"),
    ]:
        with pytest.raises(InputError, match=said):
            list(rows(source, frame="base"))


def test_a_misspelt_setting_is_refused(video):
    with pytest.raises(SettingError, match=r"maxfaces is not a setting.*max_faces"):
        list(rows(video, maxfaces=1))
