c = get_config()

c.CourseDirectory.course_id = "poker"
if "?" in __file__ or "%" in __file__:  # nbgrader would misread the gradebook's full path as a URL
    c.CourseDirectory.db_url = "sqlite:///gradebook.db"
c.ClearSolutions.code_stub = {
    "python": "# YOUR CODE HERE\n"
    'raise NotImplementedError("No answer yet: replace this line with your code.")'
}
# Hand-outs leave out the test cells that are wholly hidden. With this, stock nbgrader puts them back.
c.OverwriteCells.add_missing_cells = True
# Text sources hold solutions, and stock nbgrader would hand them out. pokergrade adds these lines.
c.CourseDirectory.ignore.extend(['combinatorics.py', 'combinatorics.py[~.]*', '.combinatorics.py.*', '#combinatorics.py#'])
c.CourseDirectory.ignore.extend(['euler54.py', 'euler54.py[~.]*', '.euler54.py.*', '#euler54.py#'])
c.CourseDirectory.ignore.extend(['whowin.py', 'whowin.py[~.]*', '.whowin.py.*', '#whowin.py#'])
c.CourseDirectory.ignore.extend(['ranges.py', 'ranges.py[~.]*', '.ranges.py.*', '#ranges.py#'])
c.CourseDirectory.ignore.extend(['decisions.py', 'decisions.py[~.]*', '.decisions.py.*', '#decisions.py#'])
