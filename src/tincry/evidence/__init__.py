"""How far a result can be trusted: scores, stability, nulls and confounds."""
