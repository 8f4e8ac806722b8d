"""The whole analyses: each puts steps in their order, and nothing else."""
