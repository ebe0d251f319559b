"""One job: a plan and a submission go in, and scores, messages and outputs come out.

From the outside in:

    checker_process   the process that takes each `job`, and forks for it
    file_access       confines the tests, and opens shared data. `survey` finds that data in the trial.
    execution         one job: its notebooks, a second alignment, and trouble with the machine. Start here.
    notebook_grader   the runs that one notebook needs, and which of their results count
    notebook_runner   starts the student processes of one run
    notebook_run      goes through the cells in order, and scores each test
    session           a student's running notebook, which outlives hangs and crashes
    isolated          runs tests in this process, and decides whose each name is
    in_process        runs those that cannot be isolated

A session keeps a `cell_run` for each cell, from which `cell_outputs` and `charts` make what the page shows.
`scoring` gives a test its points, and `ctypes_review` flags work that the audit hook could not watch.

Between jobs, `reading_ahead` and `shared_setup` do once what is the same for the whole class.

`failed_tests` holds a run's failures. What a student reads of each is decided by `blame` (its likely cause),
`expected_values` (what a library's assertion may tell), `allowance` and `wording` (how much of a message
shows), `repeated_hints` and `exposure` (which outputs show).

A notebook runs again for `carrying` (with its `carrier`), for a `second_opinion`, and to undo `edited_setup`.
`cutting` leaves out the tests that the first two do not need.
"""
