"""The zip that a student takes away: a notebook, and the code and data that it needs."""
