"""Where the site listens unless it is told otherwise. Importing this is quick."""

HOST = "127.0.0.1"
PORT = 8713
LOCAL_ADDRESS = f"http://{HOST}:{PORT}"
