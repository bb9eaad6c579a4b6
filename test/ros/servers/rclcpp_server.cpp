// A NavigateToPose server on rclcpp. CMakeLists.txt says how it behaves.
#include <chrono>
#include <cstdio>
#include <list>
#include <memory>

#include <nav2_msgs/action/navigate_to_pose.hpp>
#include <rclcpp/rclcpp.hpp>
#include <rclcpp_action/rclcpp_action.hpp>

using Action = nav2_msgs::action::NavigateToPose;
using Handle = std::shared_ptr<rclcpp_action::ServerGoalHandle<Action>>;
using Clock = std::chrono::steady_clock;

struct Goal {
  Handle handle;
  Clock::time_point began;
};

static void report(const char *event, const Handle &handle, const char *outcome) {
  std::printf("%s ", event);
  for (auto byte : handle->get_goal_id()) std::printf("%02x", byte);
  std::printf("%s\n", outcome);
}

static bool end_if_due(const Goal &goal) {
  const double seconds = goal.handle->get_goal()->pose.pose.position.z;
  if (goal.handle->is_canceling()) {
    report("end", goal.handle, " canceled");
    goal.handle->canceled(std::make_shared<Action::Result>());
  } else if (seconds > 0 && Clock::now() - goal.began > std::chrono::duration<double>(seconds)) {
    report("end", goal.handle, " succeeded");
    goal.handle->succeed(std::make_shared<Action::Result>());
  }
  return !goal.handle->is_active();
}

int main(int argc, char **argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  rclcpp::init(argc, argv);
  auto node = rclcpp::Node::make_shared("rclcpp_server");
  std::list<Goal> goals;
  auto server = rclcpp_action::create_server<Action>(
      node, "navigate_to_pose",
      [](auto &, auto) { return rclcpp_action::GoalResponse::ACCEPT_AND_EXECUTE; },
      [](auto) { return rclcpp_action::CancelResponse::ACCEPT; },
      [&](Handle handle) {
        report("start", handle, "");
        auto feedback = std::make_shared<Action::Feedback>();
        feedback->distance_remaining = 1.5;
        handle->publish_feedback(feedback);
        goals.push_back({handle, Clock::now()});
      });
  auto timer = node->create_wall_timer(std::chrono::milliseconds(5), [&] { goals.remove_if(end_if_due); });
  std::puts("ready");
  rclcpp::spin(node);
}
