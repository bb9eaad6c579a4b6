<Sleep msec="3600000"/>
