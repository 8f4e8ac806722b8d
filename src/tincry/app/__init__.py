"""The app: the whole job in the browser. It keeps recipes and side tables, starts commands, and shows their results."""
