uint16 nodeid
geometry_msgs/Point position
