"""Run one job after another in one process, with nothing of a job left for the next."""
