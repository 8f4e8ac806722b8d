"""What the Open screen shows of a study's inputs, and what it asks about them."""
