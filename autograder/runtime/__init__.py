"""The student process and the wire to it. Imports nothing else of ours."""
