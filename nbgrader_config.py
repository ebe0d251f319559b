c = get_config()

c.CourseDirectory.course_id = "poker"
# Relative, since nbgrader would misread a ? or a % in the path of the course.
c.CourseDirectory.db_url = "sqlite:///gradebook.db"
c.ClearSolutions.code_stub = {
    "python": "# YOUR CODE HERE\n"
    'raise NotImplementedError("No answer yet: replace this line with your code.")'
}
