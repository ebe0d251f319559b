"""Reading a student's notebook, and aligning it to the plan."""
