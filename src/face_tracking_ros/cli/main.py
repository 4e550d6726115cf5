"""The entry point of `face-tracking`."""

import io
import os
import pkgutil
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from face_tracking_ros import __version__, cli
from face_tracking_ros.allocator import keep_freed_memory
from face_tracking_ros.errors import FaceTrackingError
from face_tracking_ros.threads import use_one_thread


def _show_version(asked: bool) -> None:
    if asked:
        print(f"face-tracking {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Head pose, texture maps and expressions, live on ROS 2 or from recordings."""


def application() -> typer.Typer:
    """Return the command, with a verb for each module in `cli` that has a function `command`."""
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        # Plain help is twice as quick, and a plain traceback shows no variable with a password.
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for found in pkgutil.iter_modules(cli.__path__):
        module = import_module(f"{cli.__name__}.{found.name}")
        if hasattr(module, "command"):
            settings = getattr(module, "CONTEXT_SETTINGS", None)
            app.command(found.name.replace("_", "-"), context_settings=settings)(module.command)
    return app


def main() -> None:
    """Run the verb that the arguments name."""
    use_one_thread()
    keep_freed_memory()
    # OpenCV would print its own account of a bad file above our one line.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    if isinstance(sys.stdout, io.TextIOWrapper):  # A file's name may hold any bytes.
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        application()(prog_name="face-tracking")
    except FaceTrackingError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


if __name__ == "__main__":
    main()
