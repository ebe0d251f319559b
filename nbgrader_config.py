c = get_config()

c.CourseDirectory.course_id = "poker"
c.ClearSolutions.code_stub = {
    "python": "# YOUR CODE HERE\n"
    'raise NotImplementedError("No answer yet: replace this line with your code.")'
}
