"""Grades as a file that a spreadsheet or an LMS takes."""

from autograder.results.sheets import plain_csv

__all__ = ["plain_csv"]
