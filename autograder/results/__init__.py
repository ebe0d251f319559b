"""Keeping results, and showing them to students, staff and the LMS."""
