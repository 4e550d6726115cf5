"""Models and profiles on disk."""

import json
import os

import numpy as np
import pytest

from face_tracking_ros.errors import ModelError
from face_tracking_ros.expression.model import SHIPPED, load_model
from face_tracking_ros.expression.profile import load_profile


def rewritten(path, header=(), **changes):
    with np.load(SHIPPED) as file:
        arrays = dict(file)
    text = json.dumps(json.loads(arrays["header"].tobytes()) | dict(header))
    np.savez(path, **arrays | {"header": np.frombuffer(text.encode(), np.uint8)} | changes)
    return path


def test_a_model_is_the_same_after_saving(tmp_path):
    model = load_model()
    model.save(tmp_path / "no suffix")
    again = load_model(tmp_path / "no suffix")
    assert (again.labels, again.fingerprint) == (model.labels, model.fingerprint)
    assert np.array_equal(again.talking.axes, model.talking.axes)
    assert "Java-SED" in again.notes
    assert os.listdir(tmp_path) == ["no suffix"]


@pytest.mark.parametrize(
    ("header", "changes", "words"),
    [
        ({"version": 2}, {}, "format version 2"),
        ({"labels": ["neutral", "happy"]}, {}, "mismatched"),
        ({"labels": ["happy"]}, {}, "its labels are"),
        ({"labels": 3}, {}, "damaged"),
        ({}, {"speech": np.zeros(3, np.float32)}, "speech is missing or wrong"),
        ({}, {"held-typical": np.float32("nan")}, "held-typical is missing or wrong"),
        ({}, {"speech": np.array([{}], object)}, "damaged"),
    ],
)
def test_a_wrong_model_is_refused_with_its_cause(tmp_path, header, changes, words):
    with pytest.raises(ModelError, match=words):
        load_model(rewritten(tmp_path / "model.npz", header, **changes))


def test_a_file_damaged_anywhere_gives_our_error_or_the_same_model(tmp_path):
    whole, random, path = SHIPPED.read_bytes(), np.random.default_rng(0), tmp_path / "model.npz"
    for place in [
        0,
        *random.integers(len(whole), size=10),
        *(len(whole) - random.integers(1, 2000, 30)),
    ]:
        for damaged in (whole[:place], whole[:place] + b"\xff" + whole[place + 1 :]):
            path.write_bytes(damaged)
            try:
                assert load_model(path).fingerprint == load_model().fingerprint
            except ModelError as error:
                assert "\n" not in str(error)


def test_the_wrong_kind_of_file_is_named(tmp_path):
    with pytest.raises(ModelError, match="is an expression model, not an expression profile"):
        load_profile(SHIPPED)
    with pytest.raises(ModelError, match="No such file"):
        load_profile(tmp_path / "absent.npz")


def test_saving_never_replaces_another_kind_of_file(tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(ModelError, match="exists and is no expression model"):
        load_model().save(tmp_path / "thesis.txt")
    assert (tmp_path / "thesis.txt").read_text() == "years of work"
