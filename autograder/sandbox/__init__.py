"""Starting, confining, watching and ending the process that runs a student's code.

The work is split between the two sides of that process's boundary.

From outside, in the checker: `launch` starts the process, by way of `forkserver`, and `process` sends it
requests over a `channel`. Each is a typed `message`, and `control` has those that start and pace a process.
While it waits for a reply, it measures the `usage` of the whole `process_tree` (on Windows, a `job_object`)
against the `limits`, and `host` records any trouble that was the machine's. `scratch` fills, measures and
deletes the folder in which the process works.

From inside, before any student code runs: `confine` gives up the process's rights for good. On Linux it
uses `landlock` to allow only the `readable` paths, and `seccomp` to refuse the system calls that Landlock
does not cover. On older kernels, the `signal_gate` and `os_fallbacks` fill the gaps. `shared_memory` keeps
`multiprocessing` working without /dev/shm, and `pool_workers` notices one that is killed from outside. Where
the system lacks a protection, the hook in `audit` stands in.

A process that has run setup cells can be a fork server too, unless they have `leftovers`.

`shared_data` makes the rules for files elsewhere on the machine that a course needs. `opened_files` finds
those in the trial, with `inotify`.

Start with `process` and `confine`. docs/security.md says what users are promised.
"""
