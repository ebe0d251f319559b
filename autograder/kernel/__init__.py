"""The student's shell: its cells, outputs and seeds."""
