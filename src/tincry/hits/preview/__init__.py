"""What a threshold and a band would do, worked out by the detector itself before any run."""
