MultiArrayLayout layout
uint64[] data
