"""`train`, `enrol` and `evaluate`, and `--neutral`, on small folders."""

import json
import shutil

import cv2
import pytest
from typer.testing import CliRunner

from face_tracking_ros.cli.main import application
from face_tracking_ros.errors import FaceTrackingError
from face_tracking_ros.learning import gathering
from face_tracking_ros.learning.pipeline import open_pipeline
from face_tracking_ros.media.demo_clip import PortraitAnimation
from face_tracking_ros.settings.expression import ExpressionSettings
from face_tracking_ros.tracking import Tracker


@pytest.fixture(autouse=True)
def little_posing(monkeypatch):
    monkeypatch.setattr(gathering, "_MOST_ROUNDS", 2)


@pytest.fixture(scope="module")
def portrait():
    return PortraitAnimation()


def run(*words):
    return CliRunner().invoke(application(), [*map(str, words)], catch_exceptions=False).output


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if hasattr(content, "shape"):
        cv2.imwrite(str(path), content)
    else:
        shutil.copyfile(content, path)
    return path


def read(image, **settings):
    tracker = Tracker(stills=True)
    mapper, recogniser = open_pipeline(tracker.settings, ExpressionSettings(**settings))
    faces = tracker.update(image, 0.0)
    return recogniser.update(mapper.update(image, 0.0, faces, tracker.camera), 0.0)[0]


def test_a_model_of_ones_own_labels_reads_a_new_person(data, tmp_path):
    for person in ("002", "003", "005", "006", "008"):
        for label, ending in (("Neutral", "03"), ("grinning", "08")):
            put(tmp_path / "in" / person / label / "a.jpg", data / f"london/{person}_{ending}.jpg")
    (tmp_path / "in/002/Neutral/Thumbs.db").write_text("litter")
    model = tmp_path / "own.npz"
    assert "neutral, grinning on 5 people" in run("train", tmp_path / "in", "--out", model)
    neutral, smile = (data / "london" / f"030_{ending}.jpg" for ending in ("03", "08"))
    for classifier in ("discriminant", "exemplars"):
        settings = {"expression_model": model, "neutral": neutral, "classifier": classifier}
        labels = [read(cv2.imread(str(photo)), **settings).label for photo in (neutral, smile)]
        assert labels == ["neutral", "grinning"]
    with pytest.raises(FaceTrackingError, match="add --overwrite"):
        run("train", tmp_path / "in", "--out", model)


@pytest.mark.parametrize(
    ("verb", "files", "words"),
    [
        ("train", [], "holds no clips or photos"),
        ("train", ["a/neutral", "b/neutral"], "one label besides neutral"),
        ("train", ["a/neutral", "a/sad", "b/sad"], "b has no face in neutral/"),
        ("train", ["a/neutral", "a/sad", "b/neutral"], "only one person shows 'sad'"),
        ("train", ["a/neutral", "a/unknown"], "cannot be a label"),
        ("evaluate", ["a/neutral", "a/sad", "b/neutral", "b/sad"], "fewer than three people"),
        ("enrol", ["sad"], "needs a photo or clip in neutral/"),
        ("enrol", ["a/neutral", "b/neutral"], "holds several people"),
        ("enrol", ["neutral"], "shows no face"),
    ],
)
def test_a_folder_with_too_little_is_refused(tmp_path, portrait, verb, files, words):
    for name in files:
        put(tmp_path / name / "blank.png", 0 * portrait.image())
    with pytest.raises(FaceTrackingError, match=words):
        run(verb, tmp_path, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_enrolment_adds_a_label_that_the_model_lacks(tmp_path, portrait):
    put(tmp_path / "me/neutral/a.png", portrait.image())
    put(tmp_path / "me/disgusted/a.png", portrait.image(smile=1))
    profile = tmp_path / "me.npz"
    assert "Enrolled neutral, disgusted" in run("enrol", tmp_path / "me", "--out", profile)
    assert read(portrait.image(5, smile=1), profile=profile).label == "disgusted"
    assert read(portrait.image(5), profile=profile).label == "neutral"


def test_a_neutral_photo_applies_to_grey_stills(tmp_path, portrait):
    rest, smile = (cv2.cvtColor(portrait.image(smile=s), cv2.COLOR_BGR2GRAY) for s in (0, 1))
    found = [read(image, neutral=put(tmp_path / "rest.tiff", rest)) for image in (rest, smile)]
    assert [(each.label, each.reference) for each in found] == [
        ("neutral", "given"),
        ("happy", "given"),
    ]


def test_evaluate_runs_every_experiment_on_clips(data, tmp_path):
    for actor in ("01", "02", "03", "05"):
        for label in ("neutral", "happy"):
            for clip in sorted((data / "java-sed" / actor / label).iterdir())[
                : 3 if actor == "01" else 1
            ]:
                put(tmp_path / "in" / actor / label / clip.name, clip)
    printed = run("evaluate", tmp_path / "in", "--out", tmp_path / "out", "--orders", 1)
    results = json.loads((tmp_path / "out/evaluation.json").read_text())["results"]
    assert printed.count("%") == len(results) == 19
    default = [row for row in results if row["experiment"] == "unseen people"][-1]
    assert (default["classifier"], default["adaptation"]) == ("discriminant", "constrained")
    assert default["mean_recall"] > 0.6
    assert cv2.imread(str(tmp_path / "out/confusion.png")).std() > 10
