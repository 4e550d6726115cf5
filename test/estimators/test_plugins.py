import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from face_tracking_ros.errors import EstimatorError
from face_tracking_ros.estimators.cca import CCA
from face_tracking_ros.estimators.conformance import CHECKS
from face_tracking_ros.estimators.loading import Plugin, estimator_names, load_estimator
from face_tracking_ros.media.demo_clip import PortraitAnimation
from face_tracking_ros.tracking import FaceState, Tracker

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "ridge_estimator"


@pytest.fixture(scope="module")
def example_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    source = shutil.copytree(EXAMPLE, folder / "source")
    install = ["install", "-qq", "--no-deps", "--no-build-isolation", "--no-index", "--target"]
    subprocess.run([sys.executable, "-m", "pip", *install, folder / "site", source], check=True)
    return folder / "site"


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(name, source):
        (tmp_path / f"{name}.py").write_text(source)
        info = tmp_path / f"{name}-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[face_tracking_ros.estimators]\n{name} = {name}:E")
        monkeypatch.syspath_prepend(tmp_path)

    return install


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("name", ["cca", "kcca", "ridge"])
def test_estimators_conform(name, check, example_site, monkeypatch):
    monkeypatch.syspath_prepend(example_site)
    assert name in estimator_names()
    check(load_estimator(name))


def test_the_manuals_check_runs(example_site, monkeypatch):
    monkeypatch.syspath_prepend(example_site)
    page, names = (EXAMPLE.parents[1] / "docs/estimators.md").read_text(), {}
    exec(page.split("```python")[-1].partition("```")[0], names)
    assert names["check"] is CHECKS[-1]


class Still(CCA):
    def predict(self, residuals):
        return 0 * super().predict(residuals)


class Stepped(CCA):
    def predict(self, residuals):
        return super().predict(residuals).round()


class Noisy(CCA):
    def predict(self, residuals):
        return super().predict(residuals) + np.random.default_rng().normal(0, 1e-4)


class Spoiling(CCA):
    def fit(self, residuals, perturbations):
        residuals *= 1.01
        super().fit(residuals, perturbations)


@pytest.mark.parametrize(
    ("kind", "complaint"),
    [(Still, "half"), (Stepped, "small"), (Noisy, "each time"), (Spoiling, "changes its input")],
)
def test_the_conformance_suite_catches_faults(kind, complaint):
    with pytest.raises(EstimatorError, match=complaint):
        for check in CHECKS:
            check(Plugin("faulty", kind))


def test_a_separately_installed_estimator_tracks(example_site, monkeypatch):
    monkeypatch.syspath_prepend(example_site)
    portrait, tracker = PortraitAnimation(), Tracker(estimator="ridge")
    faces = [tracker.update(portrait.image(roll_deg=n), n / 30)[0] for n in range(9)]
    rolls = [face.camera_from_head.head_angles_deg[2] for face in faces]
    assert rolls[-1] - rolls[0] == pytest.approx(8, abs=1)
    assert {face.state for face in faces[1:]} == {FaceState.TRACKED}


def test_an_unknown_name_lists_the_installed_ones():
    with pytest.raises(EstimatorError, match=r"no estimator 'ccca'; installed: cca, kcca"):
        Tracker(estimator="ccca")


METHODS = "import numpy\nclass E:\n    def fit(s, r, p): {}\n    def predict(s, r): return {}"


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("unimportable", "import no_such_library", "cannot be loaded: .*no_such_library"),
        ("methodless", "class E: pass", "failed in training: .*'fit'"),
        ("raising", METHODS.format("pass", "1 / 0"), "failed to predict: ZeroDivisionError"),
        ("misshapen", METHODS.format("pass", "[1, 2]"), r"returned shape \(2,\)"),
        ("infinite", METHODS.format("pass", "numpy.full((1, 6), numpy.nan)"), "returned NaN"),
    ],
)
def test_a_broken_plugin_is_named_and_the_old_one_stays(install, name, source, cause):
    install(name, source)
    tracker = Tracker()
    with pytest.raises(EstimatorError, match=f"'{name}' {cause}"):
        tracker.set_estimator(name)
    assert tracker.settings.estimator == "cca"


def test_a_plugin_that_fails_later_gives_no_pose_and_can_be_replaced(install):
    install(
        "fickle",
        "from face_tracking_ros.estimators.cca import CCA\nclass E(CCA):\n    factor = 1\n"
        "    def predict(self, r): return super().predict(r) * E.factor",
    )
    image, tracker = PortraitAnimation().image(), Tracker(estimator="fickle")
    (first,) = tracker.update(image, 0.0)
    sys.modules["fickle"].E.factor = np.nan
    for n in range(1, 4):
        with pytest.raises(EstimatorError, match="NaN"):
            tracker.update(image, n / 30)
    tracker.set_estimator("cca")
    (face,) = tracker.update(image, 4 / 30)
    assert face.id == first.id
    assert face.camera_from_head.rotation == pytest.approx(
        first.camera_from_head.rotation, abs=0.01
    )
