"""The tags of the JSON trees that stand for something, rather than spell out a copy of it.

A tree is a list that starts with its tag. `values` has the tags of the well-known types, such as "tuple".
"""

# In both directions. See `shared_values`.
COPY = "copy"  # number: a mutable value, whose contents travel in the message's `copies`
INSTANCE = "instance"  # class as `module:name`, attributes, contents: an instance of a setup cell's class
MEMBER = "member"  # class likewise, value: a member of a setup cell's enumeration

# Something of the student's. The checker sends the first two back to name the same object again.
PROXY = "proxy"  # number, its class's number, hash, contents as a well-known value or None
CLASS = "class"  # number
KNOWN_CLASS = "known class"  # module, name: a built-in class or a setup cell's, which the checker has too
BUILT_IN_ERROR = "built-in error"  # class name, arguments, cause
VIEW = "view"  # contents, the shared array that it is a view of, offset, strides

# Something of the test's, each under a number.
CALLBACK = "callback"  # number, name, docstring, whether it binds as a method does
ITERATOR = "iterator"  # number
GLOBAL = "global"  # number, the `module:name` under which the student process has its own
TEST_ERROR = "test error"  # number, class name, the nearest class that both sides have, arguments
TEST_OBJECT = "test object"  # number: any of these four, on its way back to the checker
