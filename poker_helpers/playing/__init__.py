"""Things to play with in a notebook: a range, a bankroll, and Kuhn poker against a bot.

Each is a custom HTML element that brings its own script, so it needs no widget library, never talks to the
kernel, and keeps no cell waiting. Colab gives every output a page of its own, and JupyterLab moves outputs in
and out of one page. So each output carries all that it needs, and keeps its state in the element.

`playable.js` is what the three share. Python hands each its data as JSON, in the attribute `data-settings`.
"""

from .playables import Playable, play_bankroll, play_kuhn, play_range

__all__ = ["Playable", "play_bankroll", "play_kuhn", "play_range"]
