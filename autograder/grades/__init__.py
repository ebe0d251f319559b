"""Pure functions: lateness, slip days, groups' results and the term's total."""
