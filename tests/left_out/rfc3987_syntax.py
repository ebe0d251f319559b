raise ImportError("left out: jsonschema does without it, and it takes seconds to import")
