std_msgs/Header header
Vector3 vector
