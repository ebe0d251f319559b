"""What arrives from students and from the LMS."""
