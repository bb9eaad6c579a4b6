#!/usr/bin/env python3
"""A NavigateToPose server on rclpy. CMakeLists.txt says how it behaves."""

import time

import rclpy
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.task import Future

POLL_SECONDS = 0.005


class Server:
    """Runs goals as coroutines that a timer wakes."""

    def __init__(self) -> None:
        self.node = rclpy.create_node("rclpy_server")
        self.sleepers: list[Future] = []
        self.node.create_timer(POLL_SECONDS, self.wake)
        self.server = ActionServer(
            self.node,
            NavigateToPose,
            "navigate_to_pose",
            self.execute,
            handle_accepted_callback=self.accepted,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=5,
        )

    def wake(self) -> None:
        sleepers, self.sleepers = self.sleepers, []
        for sleeper in sleepers:
            sleeper.set_result(None)

    def accepted(self, goal: ServerGoalHandle) -> None:
        name = bytes(goal.goal_id.uuid).hex()
        if frame := goal.request.pose.header.frame_id:
            print("frame", name, frame)
        print("start", name, flush=True)
        goal.execute()

    async def execute(self, goal: ServerGoalHandle) -> NavigateToPose.Result:
        seconds = goal.request.pose.pose.position.z
        end = time.monotonic() + (seconds or float("inf"))
        goal.publish_feedback(NavigateToPose.Feedback(distance_remaining=1.5))
        while not goal.is_cancel_requested and time.monotonic() < end:
            self.sleepers.append(Future(executor=self.node.executor))
            await self.sleepers[-1]
        name = bytes(goal.goal_id.uuid).hex()
        if goal.is_cancel_requested:
            print("end", name, "canceled", flush=True)
            goal.canceled()
        else:
            print("end", name, "succeeded", flush=True)
            goal.succeed()
        return NavigateToPose.Result()


if __name__ == "__main__":
    rclpy.init()
    server = Server()
    print("ready", flush=True)
    rclpy.spin(server.node)
