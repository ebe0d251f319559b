"""Reading what a student handed in, and aligning it to the plan."""
