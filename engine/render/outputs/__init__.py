"""What running fences printed and displayed, as parts of a page."""
