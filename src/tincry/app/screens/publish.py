"""Publish: a run's figures, tables and report."""

from tincry.app.publish import figures, files

ANSWERS = (figures.figures, figures.options, figures.preview, figures.save, figures.saved, files.contents, files.table)
DOWNLOADS = (figures.saved_figure, files.file, files.report)
