MultiArrayLayout layout
int64[] data
