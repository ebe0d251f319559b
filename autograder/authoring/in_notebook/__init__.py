"""The programs of the cells that `release` adds. Their text is copied, so they import nothing else of ours.

They run in students' kernels, which may be as old as Python 3.9 and IPython 7, on any system.
"""
