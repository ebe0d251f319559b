"""The use cases. The command line is one client of them, the site another, and a notebook a third.

Start with `course`, whose `Course` leads to each `Assignment` of `assignment`. `marking` is what the marking
pages work through, `class_view` what the instructor's pages show, and `formgrader` prepares nbgrader's own
pages. `student_site` serves the students' pages, `lti_launches` those who come from an LMS, and `lti_setup`
the page that connects one. `display` has what the calls return. `systems` and `defaults` have the names and
the address that the command line needs before it opens a course.

Slow imports wait inside the methods that need them, so that a rerun of `grade` stays quick.
"""
