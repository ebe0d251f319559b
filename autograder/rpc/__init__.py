"""Both ends of the protocol between a test, in the checker, and the student's code, in its own process.

To the test, `spread([9, -1, 3])` is an ordinary call. `spread` is really a proxy, so the call becomes a
`Request`, and the student process answers with a `Result`. docs/architecture.md traces such a call, and
docs/security.md has the rules that keep the answer from cheating.

Both ends use:

    messages        a type for each message. Start here.
    requests        the table of all that a test can ask for, with `operations` for special methods
    codec, values   well-known values to JSON trees and back
    shared_values   mutable values that both ends hold, with `setup_instances` and `array_views`
    tags            the trees of all that is not copied
    batches         many calls in one exchange
    identity        whether the two mean the same code or data, without sending it
    overlay         what a test has patched
    folder          what has changed in a working folder

The checker's end trusts nothing that arrives:

    client          what lasts for a notebook
    conversation    what lasts for one test: making requests, on its `conversation_state`
    exchange        packing and unpacking its messages, and serving callbacks
    exactness       whether its result can stand without a second opinion, with `masked_items`
    client_objects  its table of proxies and callbacks, with `setup_data`
    proxies         what stands for the student's objects, with `proxy_classes`, `proxy_operators` and
                    `abstract_types`
    allowlist       what one test may do with them
    patches         finds what a test has patched
    shared_files    the files that a test and the code leave for each other
    inspecting      has `inspect` and its like look at the real object
    recent_texts    the texts that the code has sent lately, which a message may quote
    call_stack      whether a test's code is running, or the grader's
    guard           keeps the student's text and files from being run, with `attached_texts`
                    and `secret_paths`
    failure         why a cell or a test failed, in words for the student

The student's end:

    student_main    starts the process, and `student_startup` confines it
    worker          reads its messages, and runs cells
    server          carries out requests, on the `notebook_state`, and does the `watching` of calls
    server_objects  its table of objects, and of the test's `callbacks`
"""
