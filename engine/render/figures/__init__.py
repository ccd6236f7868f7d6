"""Charts, tables, listings and the other things that stand between paragraphs."""
