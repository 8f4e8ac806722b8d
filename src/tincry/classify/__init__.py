"""Classes learnt from labelled hits."""
