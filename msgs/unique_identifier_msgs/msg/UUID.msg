uint8[16] uuid
