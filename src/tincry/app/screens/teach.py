"""Teach: train a model, review its predictions, and apply it to another test."""

from tincry.app.teach import applying, results, training

ANSWERS = (
    training.labels, training.columns, training.train,
    results.kind, results.result, results.review, results.correct,
    applying.models, applying.model, applying.apply,
)  # fmt: skip
