"""An rclpy node with one publisher or subscription, which lines on standard input operate.

press, release   what a button says
mute, speak      whether the node publishes
exit             shut down in good order
"""

import argparse
import queue
import sys
import threading
import time

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Twist
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool

PERIOD_SECONDS = 0.05
KINDS = {
    "button": (Bool, "stop"),
    "clock": (Clock, "clock"),
    "health": (DiagnosticArray, "diagnostics"),
}


class Peer:
    """Publishes once per period, or if latched once per change."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.node = rclpy.create_node(options.name)
        self.pressed: bool = options.pressed
        self.speaking = True
        qos = QoSProfile(depth=10)
        if options.latched:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        if options.kind == "base":
            self.node.create_subscription(Twist, "cmd_vel", self.commanded, qos)
            return
        if options.kind == "listener":
            self.node.create_subscription(Bool, "lamp", self.heard, qos)
            return
        self.publisher = self.node.create_publisher(*KINDS[options.kind], qos)
        self.publish()
        if not options.latched:
            self.node.create_timer(PERIOD_SECONDS, self.publish)

    def heard(self, message: Bool) -> None:
        print("heard", message.data, flush=True)

    def commanded(self, message: Twist) -> None:
        print("speed", message.linear.x, flush=True)

    def publish(self) -> None:
        if not self.speaking:
            return
        if self.options.kind == "clock":
            self.publisher.publish(Clock(clock=Time(nanoseconds=time.monotonic_ns()).to_msg()))
        elif self.options.kind == "health":
            self.publisher.publish(DiagnosticArray(status=[DiagnosticStatus(name="motors")]))
        else:
            self.publisher.publish(Bool(data=self.pressed))

    def obey(self, command: str) -> None:
        if command in ("press", "release"):
            self.pressed = command == "press"
        self.speaking = command != "mute"
        self.publish()


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("kind", choices=[*KINDS, "listener", "base"])
    parser.add_argument("name")
    parser.add_argument("--pressed", action="store_true")
    parser.add_argument("--latched", action="store_true")
    rclpy.init()
    peer = Peer(parser.parse_args())
    commands: queue.Queue[str] = queue.Queue()

    def read() -> None:
        for line in sys.stdin:
            commands.put(line.strip())
            if line.strip() == "exit":
                return

    threading.Thread(target=read, daemon=True).start()
    print("ready", flush=True)
    while True:
        rclpy.spin_once(peer.node, timeout_sec=PERIOD_SECONDS)
        if commands.empty():
            continue
        command = commands.get()
        if command == "exit":
            break
        peer.obey(command)
    peer.node.destroy_node()
    rclpy.shutdown()


if __name__ == "__main__":
    main()
