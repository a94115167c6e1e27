"""Running a submission in an isolated worker process."""
