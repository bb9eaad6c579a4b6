char[24] data
