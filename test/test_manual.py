"""The README and docs/. The pages on nodes, robots and analysis have tests of their own too."""

import re
import shlex
from pathlib import Path

import pytest
import typer
import yaml

from face_tracking_ros.cli.main import application
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.media.demo_clip import PortraitAnimation, write_demo_clip

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def portrait():
    return PortraitAnimation()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert all(f"docs/{page.name}" in PAGES[0].read_text() for page in PAGES[1:])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_source_files_that_a_page_names_exist(page):
    sources = [str(path) for top in ("src", "scripts") for path in (ROOT / top).rglob("*.py")]
    for name in re.findall(r"`([\w/]+\.py)`", page.read_text()):
        assert any(source.endswith(f"/{name}") for source in sources), name


def test_every_command_has_the_flags_that_it_is_shown_with():
    verbs = typer.main.get_command(application()).commands
    shown = "\n".join(block for page in PAGES for block in blocks(page, "sh"))
    lines = re.findall(r"^\S*face-tracking (.*)", shown, re.MULTILINE)
    assert {line.split()[0] for line in lines} == verbs.keys()
    for line in lines:
        verb, *words = shlex.split(line.partition("--ros-args")[0], comments=True)
        flags = {flag for each in verbs[verb].params for flag in each.opts + each.secondary_opts}
        assert {word for word in words if word.startswith("--")} <= flags, line


def test_the_readmes_python_prints_poses(portrait, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_demo_clip(tmp_path / "clip.mp4", portrait, 0.2)
    exec(*blocks("README.md", "python"), {})
    assert [line[:3] for line in capsys.readouterr().out.splitlines()] == ["0 ("] * 6


def test_the_frames_page_measures_with_a_calibration(portrait, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matrix = {"data": Camera(640, 480, 700.0, 700.0, 320.0, 240.0).matrix.ravel().tolist()}
    calibration = {"image_width": 640, "image_height": 480, "camera_matrix": matrix}
    calibration["distortion_coefficients"] = {"data": [0] * 5}
    Path("camera.yaml").write_text(yaml.safe_dump(calibration))
    names = {"bgr": portrait.image(), "stamp_s": 0.0}
    exec(*blocks("docs/frames.md", "python"), names)
    assert names["tracker"].camera.fx == 700
    assert names["pose"].quaternion == pytest.approx((0.5, 0.5, -0.5, 0.5), abs=0.1)


def test_the_expressions_page_reads_a_smile(portrait, capsys):
    exec(*blocks("docs/expressions.md", "python"), {"bgr": portrait.image(smile=1), "stamp_s": 0.0})
    assert capsys.readouterr().out.startswith("0 happy ")


def test_the_estimators_page_shows_the_example_package():
    example = ROOT / "examples/ridge_estimator"
    assert blocks("docs/estimators.md", "python")[0] in (example / "ridge_estimator.py").read_text()
    assert blocks("docs/estimators.md", "toml")[0] in (example / "pyproject.toml").read_text()
