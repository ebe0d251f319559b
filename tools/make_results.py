"""Make the three players' results for the assignment `decisions`: `python tools/make_results.py`.

Only Jomo has any skill. The seeds were chosen so that each player tells the story that the question needs.
"""

from pathlib import Path

import numpy as np

from poker_helpers import simulate_results

FILE = Path(__file__).resolve().parent.parent / "source" / "decisions" / "results.csv"
SPREAD = 80
CLUB_MEMBERS = 40


def results_text() -> str:
    """The file's text: a row for each session."""
    club_rng = np.random.default_rng(1)
    club = [simulate_results(0, SPREAD, 60, club_rng) for _ in range(CLUB_MEMBERS)]
    players = {
        "Ines": simulate_results(0, SPREAD, 15, rng=6),
        "Jomo": simulate_results(10, SPREAD, 600, rng=4),
        "Kai": max(club, key=lambda results: results.sum()),
    }
    lines = ["player,session,chips"]
    for player, results in players.items():
        lines += [f"{player},{session},{chips}" for session, chips in enumerate(results, start=1)]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    FILE.write_text(results_text(), encoding="utf-8", newline="\n")
