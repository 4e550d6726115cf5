import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from benchmarks.recordings import Messages, camera_messages, write_bag
from face_tracking_ros.analysis.table import Table
from face_tracking_ros.cli.main import application
from face_tracking_ros.geometry.pose import Pose

PAGE = (Path(__file__).parents[2] / "docs/analysis.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL))


@pytest.fixture
def desk(tmp_path, frames, monkeypatch):
    mount = Messages().tf("base_link", "camera", Pose.from_quaternion((0, 0, 0, 1), (0, 0, 1)))
    bag = write_bag(tmp_path / "study/visit", [("/tf_static", 0, mount), *camera_messages(frames)])
    shutil.copy(bag / "visit.mcap", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_commands_run(desk):
    for line in EXAMPLES["sh"].splitlines():
        arguments = shlex.split(line)[1:]
        result = CliRunner().invoke(application(), arguments, catch_exceptions=False)
        assert result.exit_code == 0 and "a face in 100%" in result.output
        assert (desk / arguments[arguments.index("--out") + 1] / "report.html").exists()


def test_the_python_runs(desk):
    names = {}
    exec(EXAMPLES["python"], names)
    assert len(names["table"]) == names["summary"]["rows"] == 20


def test_every_column_is_described():
    described = " ".join(re.findall(r"^\| (`.*?`) \|", PAGE, re.MULTILINE))
    columns = Table(["<label>"], ["<unit>"], in_frame=True, from_files=True).columns
    assert set(columns) <= set(re.findall(r"[\w<>]+", described))
