"""Runs a job: reads each table, takes it through the steps and publishes the result."""
