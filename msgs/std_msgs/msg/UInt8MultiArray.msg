MultiArrayLayout layout
uint8[] data
