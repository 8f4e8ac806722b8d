"""Training on a study's labels, reviewing what the model says, and applying it."""
