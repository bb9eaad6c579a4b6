std_msgs/Header header
float64 fluid_pressure
float64 variance
