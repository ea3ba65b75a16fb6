"""Runs jobs on their schedules."""
