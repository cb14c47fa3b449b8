"""Operators read arrays, run a job, build objects and report. They import numpy only when they run."""
