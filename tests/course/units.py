"""The poker assignments in the course's order, each with the points that its tests give, out of 20."""

CODED_POINTS = {"euler54": 20, "combinatorics": 17, "whowin": 17, "ranges": 16, "decisions": 17}
ASSIGNMENTS = list(CODED_POINTS)
