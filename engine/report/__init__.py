"""The `report` command's course."""
