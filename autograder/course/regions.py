"""The markers round a solution, hidden tests or a mark scheme, by the nbgrader step that takes it out."""

from autograder.course.folder import CourseFolder

REGIONS = {  # each step's word in the options' names, and its word in the markers
    "ClearSolutions": ("solution", "SOLUTION"),
    "ClearHiddenTests": ("test", "HIDDEN TESTS"),
    "ClearMarkScheme": ("mark_scheme", "MARK SCHEME"),
}
EDGES = ("begin", "end")


def usual_markers(step: str) -> list[str]:
    return [f"{edge.upper()} {REGIONS[step][1]}" for edge in EDGES]


def own_markers(course: CourseFolder, step: str) -> list[str]:
    options = (f"{edge}_{REGIONS[step][0]}_delimeter" for edge in EDGES)
    return [
        course.option(name, usual, step) for name, usual in zip(options, usual_markers(step), strict=True)
    ]
