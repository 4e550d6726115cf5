import re

from benchmarks.rig import COMMAND
from face_tracking_ros.media.sources import open_source


def test_the_demo_shows_poses_and_expressions_leaves_an_overlay_and_ends(ros, tmp_path):
    out = tmp_path / "a new folder"
    process = ros.spawn(*COMMAND, "demo", "--out", out, "--seconds", 2.5)
    assert process.wait(120) == 0
    yaws = [float(each) for each in re.findall(r"yaw +(\S+)°", process.log)]
    assert max(yaws) - min(yaws) > 7
    assert re.search(r"expression \w+ \d+%", process.log) and "Traceback" not in process.log
    with open_source(out / "overlay.mp4") as overlay:
        frames = list(overlay)
    assert frames[0].image.shape == (480, 640, 3) and frames[-1].stamp_s > 2
