"""Finds the keys of parameter files that ROS would ignore without a word."""

import pkgutil
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from face_tracking_ros import settings
from face_tracking_ros.errors import InputError
from face_tracking_ros.ros.catalogue import NODES
from face_tracking_ros.ros.node import SuiteNode
from face_tracking_ros.settings.declare import Settings

Section = tuple[str, str, dict[str, Any]]
"""A file, the name of a node or a pattern in it, and the parameters under that name."""


def read_sections(ros_arguments: Sequence[str]) -> list[Section]:
    """Read each file that follows `--params-file`, or raise InputError."""
    paths = [path for flag, path in pairwise(ros_arguments) if flag == "--params-file"]
    return [section for path in paths for section in _read(path)]


def ignored_keys(nodes: Sequence[SuiteNode], sections: Sequence[Section]) -> Iterator[str]:
    """Yield a warning for each key or section that was probably meant for one of these nodes."""
    strays = {
        key
        for node in nodes
        for key in node.settings.given
        if not (node.has_parameter(key) or key.startswith("qos_overrides."))
    }
    # What is given to every node may be meant for one of ours in another process.
    known = _every_setting() if strays else set()
    for key in sorted(strays - known):
        yield f"no node has the parameter {key!r}{_suggestion(key, known)}"

    for path, name, keys in sections:
        short = name.rpartition("/")[2]
        meant = next((node for node in nodes if node.get_name() == short), None)
        if meant is None:
            if short not in NODES and (hint := _suggestion(short, [n.get_name() for n in nodes])):
                yield f"{path}: there is no node {short!r}{hint}"
        elif name.lstrip("/") == short and meant.prefix:
            yield f"{path}: {name!r} does not reach a node in a namespace; write /**/{short}"
        else:
            for key in sorted(keys.keys() & strays & known):
                if not meant.has_parameter(key):
                    yield f"{path}: {key!r} is not a parameter of {short}"


def _read(path: str) -> list[Section]:
    try:
        if tree := yaml.load(Path(path).read_bytes(), yaml.BaseLoader):
            return [(path, name, keys) for name, keys in _sections(tree, "")]
        why = "it is empty"
    except OSError as error:
        why = str(error.strerror)
    except yaml.MarkedYAMLError as error:
        why = f"line {error.problem_mark.line + 1 if error.problem_mark else 1}: {error.problem}"
    except (yaml.YAMLError, InputError) as error:
        why = str(error).splitlines()[0]
    raise InputError(f"cannot use the parameter file {path}: {why}")


def _sections(tree: Any, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    if not isinstance(tree, dict):
        raise InputError(f"{name.lstrip('/') or 'it'} is not under a node's ros__parameters")
    for key, branch in tree.items():
        if key != "ros__parameters":
            yield from _sections(branch, f"{name}/{key.strip('/')}")
        elif isinstance(branch, dict):
            yield name, branch


def _every_setting() -> set[str]:
    for module in pkgutil.iter_modules(settings.__path__):
        import_module(f"{settings.__name__}.{module.name}")
    return {name for group in Settings.__subclasses__() for name in group.declared()}


def _suggestion(word: str, candidates: Iterable[str]) -> str:
    matches = get_close_matches(word, sorted(candidates), 1, 0.75)
    return f"; did you mean {matches[0]!r}?" if matches else ""
