import json
import resource
import shutil
import signal

import cv2
import pytest

from benchmarks.recordings import camera_messages, write_bag
from face_tracking_ros.analysis import analyze
from face_tracking_ros.errors import FaceTrackingError, InputError


def dates(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def names(folder):
    return sorted(path.name for path in folder.glob("*"))


def test_a_rerun_changes_nothing_and_other_settings_need_leave(tmp_path, video):
    first = analyze(video, tmp_path, overlay=True)
    before = dates(tmp_path)
    assert first == json.loads((tmp_path / "summary.json").read_text())
    assert analyze(video, tmp_path, overlay=True) == first
    with pytest.raises(InputError, match="--overwrite"):
        analyze(video, tmp_path, max_faces=1)
    assert dates(tmp_path) == before
    assert analyze(video, tmp_path, max_faces=1, overwrite=True)["settings"]["max_faces"] == 1
    assert names(tmp_path) == ["faces.csv", "report.html", "summary.json"]


def test_a_changed_input_is_not_taken_for_finished(tmp_path, video):
    copy = tmp_path / shutil.copy(video, tmp_path)
    analyze(copy, tmp_path / "out", end=0.1)
    copy.write_bytes(copy.read_bytes()[:-1000])
    with pytest.raises(InputError, match="--overwrite"):
        analyze(copy, tmp_path / "out", end=0.1)


def test_a_changed_neutral_photo_is_another_setting(tmp_path, video, frames):
    cv2.imwrite(str(tmp_path / "rest.png"), frames[0])
    analyze(video, tmp_path / "out", end=0.1, neutral=tmp_path / "rest.png")
    cv2.imwrite(str(tmp_path / "rest.png"), frames[5])
    with pytest.raises(InputError, match="--overwrite"):
        analyze(video, tmp_path / "out", end=0.1, neutral=tmp_path / "rest.png")


def test_a_users_own_file_and_inputs_are_never_replaced(tmp_path, video, bag):
    (tmp_path / "faces.csv").write_text("mine")
    with pytest.raises(InputError, match=r"already holds faces\.csv"):
        analyze(video, tmp_path)
    with pytest.raises(InputError, match="would be replaced"):
        analyze(
            shutil.copy(video, tmp_path / "overlay.mp4"), tmp_path, overlay=True, overwrite=True
        )
    with pytest.raises(InputError, match="inside the bag"):
        analyze(bag, bag / "out")
    with pytest.raises(InputError, match="does not exist"):
        analyze(tmp_path / "absent.mp4", tmp_path, overwrite=True)
    assert (tmp_path / "faces.csv").read_text() == "mine"


def test_the_summary_counts_every_frame_of_a_damaged_bag(tmp_path, frames):
    messages = list(camera_messages(frames))
    messages[2][2].data = messages[2][2].data[:99]
    messages[4][2].encoding = messages[5][2].encoding = "hsv"
    (file,) = write_bag(tmp_path / "b", messages).glob("*.mcap")
    file.write_bytes(file.read_bytes()[: int(14.5 * frames[0].size)])
    summary = analyze(tmp_path / "b", tmp_path / "out")
    skipped = {"wrong data length": 1, "unsupported encoding": 2, "lost from the file": 5}
    assert (summary["frames"]["analysed"], summary["frames"]["skipped"]) == (12, skipped)
    assert summary["notes"] == ["b.mcap is cut short: it ends at time 1700000000.563"]
    assert summary["format_version"] == 1 and "opencv" in summary["versions"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_result(tmp_path, long_bag, start_analyze, until, number):
    process = start_analyze(long_bag, "--out", tmp_path, "--overlay", "--bag")
    until(lambda: any(file.stat().st_size for file in tmp_path.glob(".*/faces.csv")))
    process.send_signal(number)
    assert not process.communicate()[1] and process.returncode in (130, -signal.SIGKILL)
    assert not list(tmp_path.glob("[!.]*" if number == signal.SIGKILL else "*"))
    analyze(long_bag, tmp_path, end=0.1)
    assert names(tmp_path) == ["faces.csv", "report.html", "summary.json"]


@pytest.mark.parametrize("setting", ["portraits", "overlay", "bag", "parquet"])
def test_a_disk_that_fills_keeps_the_earlier_results(tmp_path, video, setting):
    analyze(video, tmp_path, end=0.1)
    before, limits = dates(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (7000, limits[1]))
    try:
        with pytest.raises(FaceTrackingError, match=r"cannot write .* File too large"):
            analyze(video, tmp_path, overwrite=True, **{setting: True})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert dates(tmp_path) == before
