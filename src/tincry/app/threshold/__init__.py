"""The answers of the tab "Threshold and band"."""
