"""The files by which tincry knows its own folders."""

STUDY_FILE = "study.toml"
