"""`face-tracking demo`: the real nodes on a built-in clip."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from face_tracking_ros.atomic import writing
from face_tracking_ros.cli.run import View
from face_tracking_ros.cli.start_up import importing
from face_tracking_ros.ros.catalogue import chosen_nodes, node_class
from face_tracking_ros.ros.environment import prepare_ros
from face_tracking_ros.ros.signals import nothing_to_tidy

# Time to open a browser and try the page.
_VIEWING_S = 60.0


def command(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Folder for the videos.")] = Path("demo"),
    view: View = False,
    seconds: Annotated[
        float | None,
        typer.Option(min=0.1, help="How long to run: the clip once, or a minute with --view."),
    ] = None,
    estimator: Annotated[str, typer.Option(help="Estimator plugin.")] = "cca",
    model_dir: Annotated[str, typer.Option(help="Folder that holds the networks.")] = "",
) -> None:
    """Run the nodes on a built-in clip, show the poses and leave an overlay video.

    It needs no camera, and its ROS traffic stays on this machine.
    """
    prepare_ros(loopback=True)
    print("Animating the portrait of Grace Hopper", flush=True)
    names = chosen_nodes("", "", view)
    with nothing_to_tidy(), importing():
        from rich.live import Live

        from face_tracking_ros.media.demo_clip import DURATION_S, PortraitAnimation, write_demo_clip
        from face_tracking_ros.media.video_writer import VideoWriter
        from face_tracking_ros.ros.demo_display import DemoDisplay
        from face_tracking_ros.ros.process import NodeFactory, run_nodes

        nodes: dict[str, NodeFactory] = {name: node_class(name) for name in names}

    seconds = seconds or (_VIEWING_S if view else DURATION_S)
    clip, overlay = out / "grace_hopper.mp4", out / "overlay.mp4"
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
    write_demo_clip(clip, PortraitAnimation(model_dir), min(seconds, DURATION_S))

    print("Starting the nodes", flush=True)
    parameters = {"source": str(clip), "loop": True, "estimator": estimator, "model_dir": model_dir}
    with VideoWriter(overlay) as video, Live(auto_refresh=False) as live:
        nodes["demo"] = partial(DemoDisplay, video=video, live=live, seconds=seconds)
        run_nodes(nodes, parameters)
    if overlay.exists():
        print(f"The overlay is {overlay.absolute()}")
        print("Next, with a webcam: face-tracking run --source 0 --view")
