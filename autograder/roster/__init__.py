"""Who the students are, and one way to find one."""
