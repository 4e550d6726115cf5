"""Where the folders at the top of the ROS package are, in a checkout and once installed."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def _find(installed: str, in_checkout: str) -> Path:
    folder = _PACKAGE / installed
    return folder if folder.is_dir() else _PACKAGE.parents[1] / in_checkout


MESSAGE_FOLDER = _find("definitions", "msg")
CONFIG_FOLDER = _find("config", "config")
