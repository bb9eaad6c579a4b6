// A node that receives every message of the topic "fast" and does nothing with it.
// It prints "receiving" after the first.
#include <cstdio>

#include <rclcpp/rclcpp.hpp>
#include <std_msgs/msg/float64.hpp>

int main(int argc, char **argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  rclcpp::init(argc, argv);
  auto node = rclcpp::Node::make_shared("subscriber");
  bool receiving = false;
  auto subscription = node->create_subscription<std_msgs::msg::Float64>("fast", 10, [&](const std_msgs::msg::Float64 &) {
    if (!receiving) std::puts("receiving");
    receiving = true;
  });
  rclcpp::spin(node);
}
