"""What a worker needs to run a lesson's fences as Jupyter would."""
