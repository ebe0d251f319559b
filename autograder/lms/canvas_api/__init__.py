"""Canvas without files. It needs the extra `canvas`."""
