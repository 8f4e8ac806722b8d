"""Files, folders and arrays in; one `Dataset` out, in volts at the sensor, seconds and hertz."""
