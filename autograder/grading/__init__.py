"""Turning submissions into results."""
