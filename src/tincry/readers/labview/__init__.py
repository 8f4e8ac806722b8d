"""LabVIEW's files."""
