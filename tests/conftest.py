import sys

# As the command does: jsonschema would spend a second of every test process importing this.
sys.modules.setdefault("rfc3987_syntax", None)
