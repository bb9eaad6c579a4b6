string key
string value
