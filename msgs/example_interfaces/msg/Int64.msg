int64 data
