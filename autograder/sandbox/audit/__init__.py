"""An audit hook that stands in for the protections that the system lacks, as on macOS and Windows.

Python raises an *audit event* before it opens a file, connects a socket or starts a program (see
`sys.addaudithook`). The hook refuses those that Landlock and seccomp would, and in the same way:

    open("/home/prof/course/source/hw/hw.ipynb")   # PermissionError: [Errno 13] Permission denied
    open("/home/ada/data.csv")                     # FileNotFoundError, if there is no such file

It stops code that uses Python and its libraries in ordinary ways. It is no sandbox: compiled code raises no
events, and code that sets out to find the hook in memory can change it. So it never counts as protection.

    hook       installs the others, out of the reach of a patch. Start here.
    rules      what a process may reach
    judge      decides each event
    paths      finds the file that an event is about
    callers    tells a library's own doing from what it was asked to do
    wrappers   raise events for the functions that have none, and pass the hook on to a pool's processes
    sqlite     raises events for the files that SQL names

A pool's fresh interpreters import these modules, so they need only the standard library.
"""
