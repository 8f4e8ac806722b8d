"""Each hit's label: from a column, a table, spans of time or the explorer."""
