"""An LMS's downloads and rosters, and placing each student's work."""
