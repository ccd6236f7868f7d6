"""Results as a page quotes them: their paths and their formats."""
