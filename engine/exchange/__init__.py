"""Lessons to and from other tools."""
