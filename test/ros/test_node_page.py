"""docs/nodes.md and the parameter files, against nodes that are really built."""

import json
import re
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

from face_tracking_ros.ros.catalogue import NODES, node_class
from face_tracking_ros.ros.handover import Handover
from face_tracking_ros.settings.node import NodeSettings

ROOT = Path(__file__).parents[2]
# What ROS gives every lifecycle node.
BUILT_IN = ("rcl_interfaces", "lifecycle_msgs", "type_description_interfaces")


@pytest.fixture(scope="module", params=NODES)
def node(request, module_ros):
    if request.param == "hri" and not find_spec("hri_msgs"):
        pytest.skip("hri_msgs is not installed")
    node = node_class(request.param)(request.param, Handover(), {})
    yield node
    node.destroy_node()


def rows(node, heading):
    """Return the cells of each row of one of a node's tables."""
    page = (ROOT / "docs/nodes.md").read_text()
    section = page.partition(f"\n## {node.get_name()}\n")[2].partition("\n## ")[0]
    table = section.partition(f"\n### {heading}\n")[2].partition("\n### ")[0]
    return [line[2:-2].split(" | ") for line in re.findall(r"^\| `.*", table, re.MULTILINE)]


def documented(node, heading):
    # A row marked † is there only at times, as for a bag or for each face.
    named = [(name, kind) for name, kind, _ in rows(node, heading) if "†" not in name]
    return {(node.resolve_topic_name(name.strip("`")), kind) for name, kind in named}


def actual(names_and_types):
    found = {(name, kind.__module__.split(".")[0], kind.__name__) for name, kind in names_and_types}
    return {(name, f"{package}/{kind}") for name, package, kind in found if package not in BUILT_IN}


def test_subscribed_topics(node):
    inputs = [(each.name, each.topic.message_type) for each in node.inputs]
    assert documented(node, "Subscribed") == actual(inputs)


def test_published_topics(node):
    publishers = [(each.topic_name, each.msg_type) for each in node.publishers]
    assert documented(node, "Published") == actual(publishers)


def test_services(node):
    services = [(node.resolve_topic_name(each.srv_name), each.srv_type) for each in node.services]
    assert documented(node, "Services") == actual(services)


def parameter_rows(node):
    declared = {name: each for group in node.SETTINGS for name, each in group.declared().items()}
    return [
        [
            f"`{name}`",
            f"`{json.dumps(node.get_parameter(name).value)}`",
            "{:g} to {:g}".format(*each.bounds) if each.bounds else ", ".join(each.choices),
            node.describe_parameter(name).description,
        ]
        for name, each in declared.items()
    ]


def test_parameters(node):
    assert rows(node, "Parameters") == parameter_rows(node)


def test_the_parameter_file_holds_only_defaults(module_ros):
    groups = [NodeSettings, *node_class("camera").SETTINGS, *node_class("head_pose").SETTINGS]
    defaults = {name: each.default for group in groups for name, each in group.declared().items()}
    given = yaml.safe_load((ROOT / "config/face_tracking.yaml").read_text())
    assert given["/**"]["ros__parameters"].items() <= defaults.items()
