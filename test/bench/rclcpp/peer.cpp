// A BehaviorTree.ROS2 program that ticks the tree in the file argv[1] at 100 Hz, for ever.
//
// It does the least that the job needs. It has no logger and no Groot2 publisher, and nothing spins
// the node: each leaf takes its own messages when it is ticked.
#include <chrono>
#include <memory>

#include <behaviortree_ros2/bt_action_node.hpp>
#include <behaviortree_ros2/bt_topic_sub_node.hpp>
#include <example_interfaces/action/fibonacci.hpp>
#include <std_msgs/msg/bool.hpp>

using Clock = std::chrono::steady_clock;

// IsReleased succeeds while the newest message is recent and says that the e-stop is released.
class IsReleased : public BT::RosTopicSubNode<std_msgs::msg::Bool> {
 public:
  IsReleased(const std::string &name, const BT::NodeConfig &config, const BT::RosNodeParams &params)
      : RosTopicSubNode(name, config, params) {}

  BT::NodeStatus onTick(const std::shared_ptr<std_msgs::msg::Bool> &message) override {
    const auto now = Clock::now();
    if (message) {
      released_ = !message->data;
      received_ = now;
    }
    const bool recent = now - received_ < std::chrono::seconds(1);
    return released_ && recent ? BT::NodeStatus::SUCCESS : BT::NodeStatus::FAILURE;
  }

 private:
  bool released_ = false;
  Clock::time_point received_;
};

// Work runs one goal.
class Work : public BT::RosActionNode<example_interfaces::action::Fibonacci> {
 public:
  Work(const std::string &name, const BT::NodeConfig &config, const BT::RosNodeParams &params)
      : RosActionNode(name, config, params) {}

  bool setGoal(Goal &) override { return true; }
  BT::NodeStatus onResultReceived(const WrappedResult &) override { return BT::NodeStatus::SUCCESS; }
};

int main(int argc, char **argv) {
  rclcpp::init(argc, argv);
  auto node = rclcpp::Node::make_shared("peer");

  BT::BehaviorTreeFactory factory;
  BT::RosNodeParams params;
  params.nh = node;
  params.wait_for_server_timeout = std::chrono::seconds(10);
  params.default_port_value = "emergency_stop";
  factory.registerNodeType<IsReleased>("IsReleased", params);
  params.default_port_value = "work";
  factory.registerNodeType<Work>("Work", params);
  auto tree = factory.createTreeFromFile(argv[1]);

  rclcpp::WallRate rate(100);
  while (rclcpp::ok()) {
    tree.tickOnce();
    rate.sleep();
  }
}
