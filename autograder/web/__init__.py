"""The marking pages, and formgrader's buttons. Like the command line, both are clients of the API."""
