"""AEwin's text exports."""
