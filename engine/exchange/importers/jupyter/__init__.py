"""Turn a Jupyter notebook into a lesson, running none of it."""
