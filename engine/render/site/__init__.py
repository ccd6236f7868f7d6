"""The site around the lessons: its pages, assets and search index."""
