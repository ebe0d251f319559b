"""Where jobs run: on this machine, on a Dask cluster, or in Gradescope.

Start with `backend`, which has the interface, and `local`, which runs each job in a checker process. The
others build on that one. `cluster` sends jobs to Dask's workers, on each of which `cluster_worker` keeps a
local backend. `gradescope_run` grades one submission in Gradescope's container, and `gradescope_results`
writes up what it found. `choice` opens the backend that a command asked for, and `standby` keeps one ready
for `check --watch`.
"""
