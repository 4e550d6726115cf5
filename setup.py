"""Lets pip build the messages through CMakeLists.txt. colcon ignores this file.

With FACE_TRACKING_NO_ROS=1, and wherever ROS has no wheels, the package is pure Python: the API
and `face-tracking analyze`, with no ROS and no compiler.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from setuptools import Extension, find_namespace_packages, setup
from setuptools.command.build_ext import build_ext

PACKAGE = "face_tracking_ros"
WITH_ROS = sys.platform == "linux" and os.environ.get("FACE_TRACKING_NO_ROS", "0") in ("", "0")


def requirements(name):
    lines = Path("requirements", f"{name}.in").read_text().splitlines()
    return [wanted for line in lines if (wanted := line.partition("#")[0].strip())]


class BuildMessages(build_ext):
    def run(self):
        if not (shutil.which(os.environ.get("CXX", "c++").split()[0]) and shutil.which("make")):
            sys.exit(
                "building the ROS messages needs a C++ compiler and make;"
                " set FACE_TRACKING_NO_ROS=1 to install for analysis alone"
            )
        stage = Path(self.build_temp, "stage").resolve()
        # ROS's generators cannot cope with a space in a path, so they work on a copy.
        with tempfile.TemporaryDirectory() as scratch:
            self.generate(Path(scratch))
            shutil.copytree(Path(scratch, "stage"), stage, dirs_exist_ok=True)

        skip = shutil.ignore_patterns("*.egg-info", "__pycache__", "*.c")
        (stage / "python" / PACKAGE / "__init__.py").unlink()
        shutil.copytree(stage / "python", self.build_lib, ignore=skip, dirs_exist_ok=True)
        # Type support is loaded by file name from <prefix>/lib, beside ROS's own.
        self.distribution.data_files.append(("lib", [str(p) for p in stage.glob("lib/*.so")]))

    def generate(self, scratch):
        source, tree = scratch / "source", scratch / "tree"
        for folder in ("cmake", "msg", "srv"):
            shutil.copytree(folder, source / folder)
        for file in ("CMakeLists.txt", "package.xml"):
            shutil.copy(file, source)
        # <prefix>/lib/pythonX.Y/site-packages/ament_package/__init__.py
        # Under build isolation this prefix is not sys.prefix.
        ros, python = scratch / "ros", scratch / "python"
        ros.symlink_to(Path(find_spec("ament_package").origin).parents[4])
        python.symlink_to(sys.prefix)
        environment = dict(os.environ, AMENT_PREFIX_PATH=str(ros))
        environment["PATH"] = f"{ros / 'bin'}{os.pathsep}{os.environ['PATH']}"

        def cmake(*arguments):
            subprocess.run(["cmake", *arguments], check=True, env=environment)

        cmake(
            f"-S{source}",
            f"-B{tree}",
            "-DMESSAGES_ONLY=ON",
            "-DBUILD_TESTING=OFF",
            "-DCMAKE_BUILD_TYPE=Release",
            f"-DCMAKE_PREFIX_PATH={ros}",
            f"-DCMAKE_INSTALL_PREFIX={scratch / 'stage'}",
            f"-DPython3_EXECUTABLE={python / 'bin' / Path(sys.executable).name}",
            "-DPYTHON_INSTALL_DIR=python",
        )
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
        cmake("--build", tree, "--parallel", jobs)
        cmake("--install", tree)


ros_options = {
    "setup_requires": requirements("build"),
    # A placeholder: it makes build_ext run and marks the wheel as platform-specific.
    "ext_modules": [Extension(f"{PACKAGE}._interfaces", sources=[])],
    "cmdclass": {"build_ext": BuildMessages},
    "data_files": [
        (f"share/{PACKAGE}", ["package.xml"]),
        (f"share/{PACKAGE}/config", sorted(map(str, Path("config").glob("*.*")))),
        (f"share/{PACKAGE}/launch", sorted(map(str, Path("launch").glob("*.*")))),
    ],
}
# Folders at the top of a ROS package that the Python code reads too.
data_folders = {f"{PACKAGE}.definitions": "msg", f"{PACKAGE}.config": "config"}

# A fresh folder for each build, so that no file of an earlier one gets into the wheel.
with tempfile.TemporaryDirectory() as build_folder:
    setup(
        package_dir={"": "src", **data_folders},
        packages=[*find_namespace_packages("src", exclude=["*.egg-info"]), *data_folders],
        package_data={"": ["*"]},
        exclude_package_data={"": ["*.pyc", "*.nbc", "*.nbi"]},
        install_requires=requirements("core") + (requirements("ros") if WITH_ROS else []),
        options={"build": {"build_base": build_folder}},
        **(ros_options if WITH_ROS else {}),
    )
