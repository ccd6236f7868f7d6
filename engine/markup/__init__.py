"""Lesson text as a tree: its grammar, its expressions, its editions and its HTML."""
