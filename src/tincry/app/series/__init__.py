"""What the tabs for the specimens and their load work with."""
