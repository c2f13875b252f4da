"""Running with nobody present: schedules, stopping, the record of runs, status and metrics."""
