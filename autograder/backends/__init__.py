"""Where jobs run: on this machine, on a Dask cluster, or in Gradescope."""
