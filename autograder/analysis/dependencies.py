"""Following dependencies: everything that some starting points lead to, directly or not.

A graph is given as a function from a node to its direct dependencies. The nodes are anything hashable, such
as names, statements or files. So each caller keeps its own rule for what depends on what, and an edge is
worked out only when the walk gets there. Cycles are fine, and no chain is too long.

>>> uses = {"report": ["mean", "title"], "mean": ["total"], "unrelated": ["title"]}
>>> list(walk(["report"], lambda name: uses.get(name, [])))
['report', 'mean', 'title', 'total']
>>> sorted(reachable(["mean"], lambda name: uses.get(name, [])))
['mean', 'total']

To find what depends on a node instead, pass a function that gives its direct dependents.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def walk(
    start: Iterable[Node], dependencies_of: Callable[[Node], Iterable[Node]], *, depth_first: bool = False
) -> Iterator[Node]:
    """Yield the `start` nodes and all that they lead to, each once.

    The nearest nodes come first, in the order in which they were listed. With `depth_first`, the node that
    was listed last is always followed next. `dependencies_of` is called once for each node, just after that
    node is yielded.
    """
    pending = deque(start)
    visited: set[Node] = set()
    while pending:
        node = pending.pop() if depth_first else pending.popleft()
        if node not in visited:
            visited.add(node)
            yield node
            pending.extend(dependencies_of(node))


def reachable(start: Iterable[Node], dependencies_of: Callable[[Node], Iterable[Node]]) -> set[Node]:
    """Return the `start` nodes and all that they lead to, as a new set."""
    return set(walk(start, dependencies_of))
