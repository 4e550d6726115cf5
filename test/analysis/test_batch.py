import json
import os
import shutil

import psutil
import pytest

from face_tracking_ros.analysis.batch import analyze_all
from face_tracking_ros.analysis.discovery import find_recordings
from face_tracking_ros.analysis.options import Options
from face_tracking_ros.errors import EstimatorError, InputError, SettingError
from face_tracking_ros.settings.analysis import BatchSettings


def in_turn(inputs, out, **settings):
    outcomes = analyze_all(
        find_recordings(inputs), out, Options.of(end=0.1), BatchSettings(**settings)
    )
    return {each.folder.name: (each.recording, each.done_before) for each in outcomes}


def rows_in(folder):
    return (folder / "faces.csv").read_text().count("\n") - 1


@pytest.fixture
def study(tmp_path, video):
    for person in ("ann", "bo"):
        (tmp_path / "study" / person).mkdir(parents=True)
        shutil.copy(video, tmp_path / "study" / person)
    return tmp_path / "study"


def test_a_folder_is_searched_for_every_kind_of_recording(study, bag):
    shutil.copytree(bag, study / "ann/run")
    for name in ("set-up.jpg", "notes.txt", "bo/a_1.mcap", "bo/a_2.mcap", "bo/frames/0.png"):
        (study / name).parent.mkdir(exist_ok=True)
        (study / name).touch()
    found = [str(path.relative_to(study)) for path in find_recordings([study, study / "ann/run"])]
    assert found == [
        "ann/run",
        "ann/turn.mkv",
        "bo/a_1.mcap",
        "bo/a_2.mcap",
        "bo/frames",
        "bo/turn.mkv",
    ]


def test_photos_never_hide_the_recordings_beside_them(study):
    for number in range(30):
        (study / f"{number}.jpg").touch()
    assert find_recordings([study]) == [study, study / "ann/turn.mkv", study / "bo/turn.mkv"]
    assert find_recordings([study], stills=True) == [study]


def test_inputs_of_one_name_keep_their_own_folders_as_more_arrive(study, video):
    ann, bo, out = study / "ann/turn.mkv", study / "bo/turn.mkv", study / "out"
    assert in_turn([study], out, workers=1) == {"ann_turn": (ann, False), "bo_turn": (bo, False)}
    again = in_turn([bo, video], out, workers=1)
    assert again.pop("bo_turn") == (bo, True) and list(again.values()) == [(video, False)]
    assert (out / "index.html").read_text().count("/report.html") == 3


def test_someone_elses_index_is_kept(study):
    (study / "index.html").write_text("mine")
    with pytest.raises(InputError, match="not one of ours"):
        in_turn([study], study)


def test_a_fault_that_every_recording_would_meet_ends_the_batch(study, tmp_path):
    batch = analyze_all(
        find_recordings([study]), tmp_path, Options.of(estimator="absent"), BatchSettings(workers=1)
    )
    with pytest.raises(EstimatorError, match="absent"):
        next(batch)


def test_an_address_that_is_no_scheduler_is_named(study, tmp_path):
    with pytest.raises(SettingError, match="cannot reach the scheduler"):
        in_turn([study], tmp_path / "out", scheduler="nonsense://127.0.0.1:1")


def test_local_workers_finish_the_rest_after_a_bad_recording(study, tmp_path, start_analyze):
    (study / "broken.mcap").write_text("junk")
    process = start_analyze(study, "--out", tmp_path / "out", "--workers", 2)
    errors = process.communicate()[1].splitlines()
    assert process.returncode == 1 and len(errors) == 2
    assert "broken.mcap is not a ROS bag" in errors[0] and "1 of 3 recordings" in errors[1]
    assert [rows_in(tmp_path / "out" / name) for name in ("ann_turn", "bo_turn")] == [20, 20]
    assert sorted(os.listdir(tmp_path / "out")) == ["ann_turn", "bo_turn", "index.html"]
    assert "is not a ROS bag" in (tmp_path / "out/index.html").read_text()


def test_a_cluster_finishes_though_a_worker_is_killed(
    tmp_path, long_bag, spawn, start_analyze, until
):
    card, out = tmp_path / "scheduler.json", tmp_path / "out"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", card]
    spawn("distributed.cli.dask_scheduler", *local, "--port", 0)
    until(lambda: card.exists() and card.read_text().endswith("}"))
    local += ["--no-nanny", "--nthreads", 1, "--local-directory", tmp_path]
    workers = [spawn("distributed.cli.dask_worker", *local) for _ in range(2)]
    for worker in workers:
        assert any("Registered to" in line for line in worker.stderr)
    bags = [shutil.copytree(long_bag, tmp_path / name) for name in "ab"]
    address = json.loads(card.read_text())["address"]
    process = start_analyze(*bags, "--out", out, "--scheduler", address)
    until(lambda: any(file.stat().st_size for file in out.glob("*/.*/faces.csv")))
    until(lambda: next(filter(is_writing, workers), None)).kill()
    assert process.wait(120) == 0, process.stderr.read()
    assert rows_in(out / "a") == rows_in(out / "b") == 600
    assert not list(out.rglob(".*"))


def is_writing(worker):
    return any(file.path.endswith("faces.csv") for file in psutil.Process(worker.pid).open_files())
