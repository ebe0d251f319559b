"""The programs of the cells that `release` adds. Their text is copied, so they import nothing of ours.

They run in students' kernels, and Colab's has IPython 7.
"""
