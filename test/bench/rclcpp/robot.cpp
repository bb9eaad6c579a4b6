// A robot on rclcpp. It publishes "emergency_stop" at 20 Hz and at once when that changes, and
// serves the action "work", whose goals send no feedback and run until they are cancelled.
//
// It reads these commands, one a line:
//
//   press MICROSECONDS   presses the e-stop after that delay
//   release              releases it
//
// It prints these lines, where N counts the goals and TIME is the monotonic clock in nanoseconds:
//
//   start N TIME         on accepting a goal
//   press N TIME         once a cancelled goal has ended: the time just before the press was published
//   cancel N TIME        likewise: the time at which the cancel request reached its handler
#include <chrono>
#include <cstdio>
#include <iostream>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include <example_interfaces/action/fibonacci.hpp>
#include <rclcpp/rclcpp.hpp>
#include <rclcpp_action/rclcpp_action.hpp>
#include <std_msgs/msg/bool.hpp>

using namespace std::chrono_literals;
using Action = example_interfaces::action::Fibonacci;
using Goal = std::shared_ptr<rclcpp_action::ServerGoalHandle<Action>>;

static long long now() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

// An EStop may be used from any thread.
class EStop {
 public:
  explicit EStop(rclcpp::Node &node)
      : publisher_(node.create_publisher<std_msgs::msg::Bool>("emergency_stop", 10)),
        timer_(node.create_wall_timer(50ms, [this] { repeat(); })) {}

  void set(bool pressed) {
    std::lock_guard lock(mutex_);
    message_.data = pressed;
    if (pressed) pressed_at_ = now();
    publisher_->publish(message_);
  }

  long long pressed_at() {
    std::lock_guard lock(mutex_);
    return pressed_at_;
  }

 private:
  void repeat() {
    std::lock_guard lock(mutex_);
    publisher_->publish(message_);
  }

  std::mutex mutex_;
  std_msgs::msg::Bool message_;
  long long pressed_at_ = 0;
  rclcpp::Publisher<std_msgs::msg::Bool>::SharedPtr publisher_;
  rclcpp::TimerBase::SharedPtr timer_;
};

static void obey_commands(EStop &estop) {
  std::string command;
  while (std::cin >> command) {
    const bool press = command == "press";
    if (press) {
      long long delay = 0;
      std::cin >> delay;
      std::this_thread::sleep_for(std::chrono::microseconds(delay));
    }
    estop.set(press);
  }
}

int main(int argc, char **argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  rclcpp::init(argc, argv);
  auto node = rclcpp::Node::make_shared("robot");
  EStop estop(*node);

  int goals = 0;
  Goal running;
  long long cancelled_at = 0;

  // A goal cannot end inside its cancel handler, so this timer ends it just after.
  rclcpp::TimerBase::SharedPtr stopping;
  stopping = node->create_wall_timer(1ms, [&] {
    stopping->cancel();
    if (!running || !running->is_canceling()) return;
    running->canceled(std::make_shared<Action::Result>());
    std::printf("press %d %lld\ncancel %d %lld\n", goals, estop.pressed_at(), goals, cancelled_at);
  });
  stopping->cancel();

  // Ended goals are soon forgotten, or the status message would grow with every press.
  auto options = rcl_action_server_get_default_options();
  options.result_timeout.nanoseconds = RCL_S_TO_NS(1);

  auto server = rclcpp_action::create_server<Action>(
      node, "work",
      [](auto &, auto) { return rclcpp_action::GoalResponse::ACCEPT_AND_EXECUTE; },
      [&](Goal) {
        cancelled_at = now();
        stopping->reset();
        return rclcpp_action::CancelResponse::ACCEPT;
      },
      [&](Goal goal) {
        running = goal;
        std::printf("start %d %lld\n", ++goals, now());
      },
      options);

  std::thread(obey_commands, std::ref(estop)).detach();
  rclcpp::spin(node);
}
