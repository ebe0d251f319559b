"""What stands in for a Jupyter kernel in the student's process.

`shell` is the IPython shell that runs cells, and the place to start reading. `pinning` keeps a notebook from
replacing the methods by which that shell tells whether a cell failed.

What a cell prints or displays is collected by `outputs`, as a list of *pieces*. `displays` chooses the
pieces for a displayed object, and `stderr` tells what a test itself wrote to standard error.

When a cell raises, `error_report` describes the exception, `environment_faults` tells whether our environment
is the cause, `library_assertions` whether a library has worded it, and `error_text` keeps the message short.
`scores` reads a test cell's last value, and `seeding` makes random numbers repeatable.

A cell may come with `cell_options`, which `option_handler` carries out: running the `reference` beside the
student's answers, putting `given_names` back and keeping `random_streams` apart for a second opinion, and
watching `staff_files`.

The checker uses the modules for outputs, errors, scores and seeds too, when it runs a test in its own
process.
"""
