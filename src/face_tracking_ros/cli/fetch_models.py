"""`face-tracking fetch-models`"""

from typing import Annotated

import typer

from face_tracking_ros.settings.tracker import TrackerSettings

_HELP = TrackerSettings.declared()["model_dir"].doc


def command(model_dir: Annotated[str, typer.Option(help=_HELP)] = "") -> None:
    """Fetch the face networks and compile the tracker, so that later runs need no network."""
    from face_tracking_ros.tracking import Tracker
    from face_tracking_ros.tracking.model_files import fetch_models

    Tracker(model_dir=model_dir)
    typer.echo(f"The networks are in {fetch_models(model_dir)}")
