# The nodes whose status changed in one tick, in order.
builtin_interfaces/Time stamp
uint64 tick
Transition[] transitions
