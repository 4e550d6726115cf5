"""Textures and expressions as messages, built with rosbags as the bag writer builds them."""

from dataclasses import asdict, replace

import numpy as np
import pytest
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from face_tracking_ros.errors import InputError
from face_tracking_ros.expression import Recogniser
from face_tracking_ros.media.demo_clip import PortraitAnimation
from face_tracking_ros.messages.definitions import message_definitions
from face_tracking_ros.messages.expressions import (
    Expressions,
    expressions_from,
    expressions_message,
)
from face_tracking_ros.messages.textures import Textures, textures_from, textures_message
from face_tracking_ros.texture import TextureMapper
from face_tracking_ros.tracking import Tracker


@pytest.fixture(scope="module")
def sent():
    """Return a value's message as it is after serialisation."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for name, text in message_definitions().items():
        store.register(get_types_from_msg(text, name))

    def send(convert, value):
        message = convert(lambda name, /, **fields: store.types[name](**fields), value)
        kind = message.__msgtype__
        return store.deserialize_cdr(store.serialize_cdr(message, kind), kind)

    return send


@pytest.fixture(scope="module")
def texture():
    image, tracker = PortraitAnimation().image(15), Tracker()
    return TextureMapper().update(image, 0.0, tracker.update(image, 0.0), tracker.camera)[0]


def assert_same(before, after):
    for name, value in asdict(before).items():
        assert getattr(after, name) == pytest.approx(value, abs=1e-5), name


def test_a_texture_and_its_expression_survive_their_messages(sent, texture):
    textures = textures_from(sent(textures_message, Textures(5, "optical", [texture])))
    assert (textures.stamp_ns, textures.frame_id) == (5, "optical")
    assert_same(texture, textures.textures[0])
    read = Recogniser().update([texture], 0.0)
    message = sent(expressions_message, Expressions(5, "optical", read))
    assert_same(read[0], expressions_from(message).expressions[0])
    assert message.faces[0].probability == message.faces[0].probabilities.max()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"image": np.zeros((8, 8), np.uint8)}, "not on the 96x96"),
        ({"shape": np.zeros((3, 3))}, "not on the 96x96"),
        ({"animation": np.full(15, np.nan)}, "out of range"),
        ({"presence": np.inf}, "out of range"),
    ],
)
def test_a_malformed_texture_is_refused(sent, texture, change, words):
    with pytest.raises(InputError, match=words):
        textures_from(sent(textures_message, Textures(0, "", [replace(texture, **change)])))
