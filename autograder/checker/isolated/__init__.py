"""Running tests in the checker, isolated from the student's code.

A test is ordinary notebook code, written for one namespace. Here that namespace is split between two
processes, and the main question is whose each name is:

    prices = [3, 4]                         # a setup cell: the checker runs it too, and has its own copy
    def total(items): ...                   # an answer: the student's, so the test gets a proxy
    assert total(prices) == sum(prices)     # `sum` is the checker's, whatever the student has rebound

    script        reads the source once for the class: which statements the checker runs, and whose names are
    steps         compiles those statements
    namespace     the tests' globals, with a record for each name. It lasts for a notebook.
    names         fetches the student's names for one test, and tracks what the test rebinds
    runner        takes the tests in order, and runs one again where its verdict is in doubt. Start here.
    executor      runs one test once, a statement at a time
    toolkit       does what nbchecks asks of the grader, such as many calls at once
    explaining    words a test's exception for the student
    watchdog      bounds the test's own time and memory
    gauges        measures in a trial how near a test comes to each limit
    workspace     the checker's folder, and the setup that it has run ahead
    inexactness   what calls for a second opinion, beyond what crossed
"""
