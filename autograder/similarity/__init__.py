"""Which submissions are suspiciously alike. It reads the course, and writes only a page for staff."""
