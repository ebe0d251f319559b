"""One job: a plan and a submission go in, and scores, messages and outputs come out.

From the outside in:

    checker_process   the process that takes jobs, and forks for each
    file_access       confines the tests, and opens shared data. `survey` finds that data in the trial.
    execution         one job: its notebooks, a second alignment, and trouble with the machine. Start here.
    notebook_runner   starts the student processes that one notebook needs
    notebook_run      goes through the cells in order, and scores each test
    session           a student's running notebook, which outlives hangs and crashes
    isolated          runs tests in this process, and decides whose each name is

What a student reads of a failure is decided by `blame` (its likely cause), `allowance` and `wording` (how
much of a message shows) and `exposure` (which outputs show). `carrying` tests a question again with an
earlier wrong function replaced.
"""
