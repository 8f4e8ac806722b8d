"""Figures, tables and the report, as the page shows and downloads them."""
