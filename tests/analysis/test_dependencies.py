"""The one walk over what depends on what."""

from autograder.analysis.dependencies import reachable, walk

DIAMOND = {"top": ["left", "right"], "left": ["bottom"], "right": ["bottom"], "bottom": [], "apart": ["top"]}


def test_the_start_is_included_and_dependents_are_not():
    assert reachable(["left"], DIAMOND.__getitem__) == {"left", "bottom"}
    assert reachable([], DIAMOND.__getitem__) == set()


def test_the_nearest_nodes_come_first():
    assert list(walk(["top"], DIAMOND.__getitem__)) == ["top", "left", "right", "bottom"]


def test_depth_first_follows_the_node_that_was_listed_last():
    assert list(walk(["top"], DIAMOND.__getitem__, depth_first=True)) == ["top", "right", "bottom", "left"]


def test_each_node_of_a_cycle_is_asked_about_once():
    asked = []

    def next_in_ring(number):
        asked.append(number)
        return [(number + 1) % 3, number]

    assert reachable([0, 0], next_in_ring) == {0, 1, 2}
    assert asked == [0, 1, 2]


def test_a_long_chain_needs_no_recursion():
    assert len(reachable([50_000], lambda number: [number - 1] if number else [])) == 50_001
