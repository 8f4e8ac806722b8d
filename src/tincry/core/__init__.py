"""What every step shares: data types, errors, settings and jobs."""
