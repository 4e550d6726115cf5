"""The install for analysis alone, built as pip builds it."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from face_tracking_ros import __version__

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    pytest.importorskip("setuptools", minversion="77")
    folder = tmp_path_factory.mktemp("a path with spaces")
    for name in ("config", "msg", "requirements", "src"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("MANIFEST.in", "pyproject.toml", "setup.py"):
        shutil.copy(ROOT / name, folder)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    no_compiler = dict(os.environ, FACE_TRACKING_NO_ROS="1", PATH="")
    subprocess.run([sys.executable, "-c", build], cwd=folder, env=no_compiler, check=True)
    with zipfile.ZipFile(next(folder.glob("dist/*-py3-none-any.whl"))) as archive:
        yield archive


def test_the_wheel_holds_every_source_and_data_file(wheel):
    files = [path for path in (ROOT / "src/face_tracking_ros").rglob("*") if path.is_file()]
    wanted = {str(path.relative_to(ROOT / "src")) for path in files}
    wanted = {name for name in wanted if "__pycache__" not in name}
    wanted |= {f"face_tracking_ros/definitions/{path.name}" for path in ROOT.glob("msg/*.msg")}
    wanted |= {f"face_tracking_ros/config/{path.name}" for path in ROOT.glob("config/*.*")}
    assert wanted - set(wheel.namelist()) == set()


def test_the_wheel_asks_for_no_ros(wheel):
    metadata = wheel.read(f"face_tracking_ros-{__version__}.dist-info/METADATA").decode()
    assert "Requires-Dist: numpy" in metadata and "Requires-Dist: ros-" not in metadata


def test_the_ros_package_has_the_python_version():
    assert f"<version>{__version__}</version>" in (ROOT / "package.xml").read_text()


def test_every_requirement_is_pinned():
    def names(text):
        found = re.findall(r"^\w[\w.-]*", text, re.MULTILINE)
        return {re.sub(r"[._]", "-", name.lower()) for name in found}

    asked = names("".join(path.read_text() for path in ROOT.glob("requirements/*.in")))
    assert asked - names((ROOT / "requirements/lock.txt").read_text()) == set()
