"""What users bring beside their recordings: load curves, sensors and labels."""
