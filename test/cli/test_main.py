import subprocess
import sys
from dataclasses import dataclass

import pytest
import typer
from typer.testing import CliRunner

from face_tracking_ros import __version__
from face_tracking_ros.cli.flags import with_settings
from face_tracking_ros.cli.main import application
from face_tracking_ros.settings.declare import Settings, setting


def run(*arguments, python=()):
    command = [sys.executable, *python, "-m", "face_tracking_ros.cli.main", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_help_lists_the_verbs_and_imports_nothing_heavy():
    result = run("--help", python=["-X", "importtime"])
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "analyze" in result.stdout and "fetch-models" in result.stdout
    assert not imported & {"numpy", "cv2", "av", "rclpy", "rich", "numba"}


def test_the_version_is_shown():
    assert (
        CliRunner().invoke(application(), ["--version"]).output == f"face-tracking {__version__}\n"
    )


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["absent.mp4"], "absent.mp4 does not exist"),
        (["a.mp4", "--max-faces", "0"], "max_faces must be from 1 to 16, not 0"),
        (["rtsp://me:s3cret@127.0.0.1/a"], "rtsp://***@127.0.0.1/a is a stream, not a recording"),
    ],
)
def test_a_users_mistake_is_one_line_and_a_failure(tmp_path, arguments, said):
    result = run("analyze", *arguments, "--out", str(tmp_path / "out"))
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and line.startswith("error: ") and line.endswith(said)
    assert not list(tmp_path.iterdir())


@dataclass(frozen=True)
class Example(Settings):
    adapt: bool = setting(True, "On by default.")
    top_speed: float = setting(1.0, "A number.")
    joints: tuple[str, ...] = setting((), "Names.")


def test_flags_arrive_as_their_settings():
    app, got = typer.Typer(), []

    @app.command()
    @with_settings
    def command(name: str, example: Example):
        got.append((name, example))

    CliRunner().invoke(app, "a")
    CliRunner().invoke(app, "b --no-adapt --top-speed 2 --joints pan --joints tilt")
    assert got == [("a", Example()), ("b", Example(False, 2.0, ("pan", "tilt")))]
