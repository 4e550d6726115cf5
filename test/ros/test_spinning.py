from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from face_tracking_ros.ros.handover import Handover
from face_tracking_ros.ros.node import SuiteNode
from face_tracking_ros.ros.ports import Topic
from face_tracking_ros.ros.spinning import Spinner


class Fickle(SuiteNode):
    """Subscribes and unsubscribes with every message that it gets."""

    def connect(self):
        self.heard = 0
        self.receive(Topic("~/tick", Empty), self.on_tick)
        for number in range(4):
            self.receive(Topic(f"~/other{number}", Empty), print, when=lambda: self.heard % 2)
        self.serve(Trigger, "~/count", lambda _: str(self.heard))

    def on_tick(self, _):
        self.heard += 1
        self.refresh()


def test_services_and_topics_stay_alive_while_subscriptions_come_and_go(ros):
    node = Fickle("fickle", Handover(), {})
    node.trigger_configure()
    node.trigger_activate()
    spinner, ticks = Spinner([node]), ros.publisher(Empty, "/fickle/tick")
    try:
        for goal in range(10, 201, 10):
            ros.until(lambda goal=goal: node.heard >= goal, lambda: ticks.publish(Empty()), 0.002)
            assert int(ros.call(Trigger, "/fickle/count").message) >= goal
        assert node.diagnose().message == "active"
    finally:
        spinner.stop(5)
        node.destroy_node()


class Watched(Fickle):
    """Counts how often the executors go round."""

    rounds = 0

    @property
    def waitables(self):
        self.rounds += 1
        return super().waitables


def test_no_thread_spins_while_a_message_waits_its_turn(ros):
    node = Watched("watched", Handover(), {})
    node.trigger_configure()
    node.trigger_activate()
    spinner, ticks = Spinner([node]), ros.publisher(Empty, "/watched/tick")
    try:
        ros.until(lambda: node.heard, lambda: ticks.publish(Empty()))
        with node.handover.turn:
            sent, node.rounds = ros.record(Empty, "/watched/tick"), 0
            ros.until(lambda: len(sent) >= 10, lambda: ticks.publish(Empty()))
            assert node.rounds < 50
    finally:
        spinner.stop(5)
        node.destroy_node()
