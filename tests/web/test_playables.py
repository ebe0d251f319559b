"""The lessons' playables in a browser: in a sandboxed frame of their own, as Colab shows an output."""

import html
import re

import pytest

import poker_helpers as ph
from tests.helpers.kuhn_oracle import best_gain

pytestmark = pytest.mark.slow

CARDS = "JQK"
SEEDED = (
    "<script>let seed = 1; Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647</script>"
)
# Plays as the first player, by a function from a card and the label of the first button to true or false.
PLAY = """(game, [hands, rule]) => {
    const { putIn, out, yours, bots, story } = game.parts, putsIn = eval(rule), played = [];
    while (played.length < hands) {
        (putsIn(yours.textContent, putIn.textContent) ? putIn : out).click();
        if (putIn.textContent != "Next hand") continue;
        played.push([yours.textContent, bots.textContent, story.textContent]);
        putIn.click();
    }
    return played;
}"""
ENDINGS = {
    "You both check": "check check",
    "You fold": "check bet fold",
    "You call": "check bet call",
    "You bet, and the bot folds": "bet fold",
    "You bet, and the bot calls": "bet call",
}


@pytest.fixture
def shown(browser):
    """Shows some playables, and returns their frame. None may raise an error or ask for anything."""
    page = browser.new_page()
    faults = []
    page.on("pageerror", faults.append)
    page.on("request", faults.append)

    def show(*playables):
        output = SEEDED + "".join(playable._repr_html_() for playable in playables)
        page.set_content(
            f'<iframe sandbox="allow-scripts" width=900 height=900 srcdoc="{html.escape(output)}">'
        )
        return page.frame_locator("iframe")

    yield show
    page.close()
    assert faults == []


def button(frame, name):
    return frame.get_by_role("button", name=name)


def test_the_range_changes_with_each_bet_and_can_be_undone(shown):
    def bet_chance(holding, board):
        return float(holding[0] == holding[3] in "AK") if not board else 0.2 if "A" in holding else 0.8

    frame = shown(ph.play_range("As Qd", "Kc 7h 2s", bet_chance))
    status = frame.get_by_role("status")
    before = status.inner_text()
    button(frame, "Opponent bets").click()
    assert status.inner_text().endswith("hands: AA (50.0%), KK (50.0%).")
    button(frame, "Opponent bets").press("Enter")
    assert status.inner_text().endswith("on the flop. Among the likeliest hands: KK (80.0%), AA (20.0%).")
    assert frame.get_by_text("KK80.0").is_visible() and button(frame, "Opponent checks").is_disabled()
    button(frame, "Undo").click()
    button(frame, "Opponent checks").click()
    assert status.inner_text().endswith("AA (80.0%), KK (20.0%).")
    button(frame, "Start again").click()
    assert status.inner_text() == before


def test_the_bankrolls_follow_the_sliders(shown):
    frame = shown(ph.play_bankroll(10, 0.53))

    def broke():
        count = int(re.search(r"(\d+) went broke", frame.get_by_role("status").inner_text())[1])
        assert frame.locator("polyline").count() == 100
        assert frame.locator("polyline[stroke='#c8500a']").count() == count
        return count

    counts = []
    for _ in range(10):
        button(frame, "Play them again").click()
        counts.append(broke())
    assert len(set(counts)) > 1 and sum(counts) / 10 == pytest.approx(100 * (47 / 53) ** 10, abs=5)
    frame.get_by_label("Chips at the start").press("End")
    assert broke() == 0
    frame.get_by_label("Chance of winning").press("Home")
    assert broke() > 40


def test_kuhn_poker_follows_the_rules_and_the_bot_plays_its_strategy(shown):
    game = shown(ph.play_kuhn()).locator("poker-kuhn")
    played = game.evaluate(PLAY, [3000, "() => Math.random() < 0.5"])
    total, put_in = 0, {situation: [] for situation in ph.kuhn_situations(3, "second")}
    for yours, bots, story in played:
        moves = ENDINGS[story.partition(".")[0]]
        gain = ph.kuhn_payoff(CARDS.index(yours), CARDS.index(bots), moves, 1)
        assert story.endswith(f"You {'win' if gain > 0 else 'lose'} {abs(gain)}.")
        total += gain
        opening, answer = moves.split()[:2]
        put_in[CARDS.index(bots), opening].append(answer in ("bet", "call"))
    assert game.get_by_text(f"Hands played: 3000. Chips won: {total}.").is_visible()
    for situation, choices in put_in.items():
        assert sum(choices) / len(choices) == pytest.approx(ph.kuhn_bot()[situation], abs=0.06)


@pytest.mark.parametrize(
    ("rule", "bets", "calls", "words"),
    [
        ("(card) => card == 'K'", "K", "K", "the king, and bets after your check if it holds the jack"),
        ("() => true", "JQK", "", "calls your bets if it holds the queen or the king"),
        ("(card, label) => label == 'Call 1' && card != 'J'", "", "QK", "check if it holds the king."),
    ],
)
def test_the_bot_shows_what_a_way_of_playing_gives_away_and_then_wins_that(shown, rule, bets, calls, words):
    frame = shown(ph.play_kuhn())
    game, heading = frame.locator("poker-kuhn"), frame.get_by_text("What your play gives away")
    game.evaluate(PLAY, [11, rule])
    assert heading.is_hidden()
    game.evaluate(PLAY, [200, rule])
    assert heading.is_visible()

    strategy = {(card, ""): name in bets for card, name in enumerate(CARDS)}
    strategy |= {(card, "check bet"): name in calls for card, name in enumerate(CARDS)}
    gain = best_gain(strategy, "second", 3, 1)
    verdict = frame.get_by_text("A bot that trusts").inner_text()
    assert words in verdict and f"wins {100 * gain:.1f} chips in 100 hands. Best play loses 5.6." in verdict

    frame.get_by_label("Let the bot use its notes").check()
    stories = [story for _, _, story in game.evaluate(PLAY, [4000, rule])]
    lost = sum(int(story[-2]) * (1 if "You lose" in story else -1) for story in stories)
    assert lost / 4000 == pytest.approx(gain, abs=0.06)


def test_two_games_in_one_page_are_separate_and_survive_being_moved(shown):
    games = shown(ph.play_kuhn(), ph.play_kuhn()).locator("poker-kuhn")
    first, second = games.first, games.last
    first.evaluate(PLAY, [3, "() => true"])
    first.evaluate("game => document.body.prepend(game)")
    assert (
        first.get_by_text("Hands played: 3.").is_visible() and second.get_by_text("played: 0.").is_visible()
    )
    button(first, "Start again").click()
    assert first.get_by_text("Hands played: 0.").is_visible()
