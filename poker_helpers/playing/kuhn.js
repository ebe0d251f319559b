// Three-card Kuhn poker, in which the student goes first and the bot keeps notes.
// As in Python, a strategy gives the chance of betting or calling. Here it is `strategy[moves][card]`.

const CARDS = [0, 1, 2];
const KING = 2;
const CARD_WORDS = ["jack", "queen", "king"];
const STAKE = 2;  // of a bet that is called
const DEALS = 6;
const HANDS_BEFORE_READING = 12;

// The second player's best reply to the first's strategy, and what it gains in each hand.
function bestReply(first) {
  const strategy = { check: [], bet: [] };
  let gain = 0;
  for (const mine of CARDS) {
    const against = (worth) => total(CARDS.filter((card) => card !== mine).map(worth)) / DEALS;
    const showdown = (card) => Math.sign(mine - card);
    const bets = (card) => first[""][card];
    const checks = (card) => 1 - first[""][card];
    const calls = (card) => first["check bet"][card];
    // After each of the first player's moves: the worth of holding back, and of putting a chip in.
    const worths = {
      check: [
        against((card) => checks(card) * showdown(card)),
        against((card) => checks(card) * (1 - calls(card) + calls(card) * STAKE * showdown(card))),
      ],
      bet: [against((card) => -bets(card)), against((card) => bets(card) * STAKE * showdown(card))],
    };
    for (const [moves, [out, putIn]] of Object.entries(worths)) {
      // The king can only gain by putting a chip in, even where the notes expect no such chance.
      strategy[moves][mine] = Number(putIn > out || mine === KING);
      gain += Math.max(out, putIn);
    }
  }
  return { strategy, gain };
}

// What the student gains when a hand ends with these moves.
function payoff(yours, bots, moves) {
  if (moves.endsWith("fold")) return moves === "bet fold" ? 1 : -1;
  return Math.sign(yours - bots) * (moves.endsWith("call") ? STAKE : 1);
}

function cardWords(cards) {
  return cards.map((card) => `the ${CARD_WORDS[card]}`).join(" or ");
}

register("poker-kuhn", class extends Playable {
  markup() {
    return `
      <style>
        .felt { display: flex; gap: 24px; padding: 12px 16px; border-radius: 10px;
          background: #17503a; color: #fff; }
        figure { margin: 0; text-align: center; }
        .card { width: 50px; height: 70px; border-radius: 6px; background: #fffefa; color: #16181d;
          font: bold 32px/70px Helvetica, Arial, sans-serif; }
        .card.down { background: #8c2332; color: #fff; }
        button.main { min-width: 104px; }
        table { border-collapse: collapse; }
        th, td { padding: 3px 14px 3px 0; border-bottom: 1px solid #dde1e6; text-align: left; }
      </style>
      <div class="felt">
        <figure><figcaption>You</figcaption><div class="card" data-part="yours"></div></figure>
        <figure><figcaption>Bot</figcaption><div class="card" data-part="bots"></div></figure>
        <div><p role="status" data-part="story"></p><p data-part="score"></p></div>
      </div>
      <div class="row">
        <button class="main" data-part="putIn"></button>
        <button class="main" data-part="out"></button>
        <button data-part="restart">Start again</button>
      </div>
      <p data-part="waiting"></p>
      <div data-part="reading">
        <p><b>What your play gives away</b></p>
        <table>
          <thead>
            <tr><th>Your card</th><th>You bet</th><th>You called a bet</th><th>Share of your bets</th></tr>
          </thead>
          <tbody data-part="notes"></tbody>
        </table>
        <p data-part="verdict"></p>
        <label><input type="checkbox" data-part="exploits"> Let the bot use its notes against me</label>
      </div>`;
  }

  start() {
    this.onPress("putIn", () => (this.isOver ? this.deal() : this.act(true)));
    this.onPress("out", () => this.act(false));
    this.onPress("restart", () => this.restart());
    this.restart();
  }

  restart() {
    const noNotes = () => CARDS.map(() => ({ turns: 0, putIn: 0 }));
    this.notes = { "": noNotes(), "check bet": noNotes() };
    this.hands = 0;
    this.winnings = 0;
    this.parts.exploits.checked = false;
    this.showReading();
    this.deal();
  }

  deal() {
    const draw = (count) => Math.floor(Math.random() * count);
    this.yours = draw(3);
    this.bots = (this.yours + 1 + draw(2)) % 3;
    this.moves = "";
    this.isOver = false;
    // It settles on its strategy now, since notes made during the hand would tell it your card.
    this.botStrategy = this.parts.exploits.checked ? bestReply(this.noted()).strategy : this.settings.bot;
    this.show(`You each ante 1, and you get the ${CARD_WORDS[this.yours]}.`, "Bet 1", "Check");
  }

  act(putsIn) {
    const note = this.notes[this.moves][this.yours];
    note.turns += 1;
    note.putIn += Number(putsIn);

    const botPutsIn = (moves) => Math.random() < this.botStrategy[moves][this.bots];
    if (this.moves === "check bet") {
      this.finish(putsIn ? "check bet call" : "check bet fold", putsIn ? "You call." : "You fold.");
    } else if (putsIn) {
      const move = botPutsIn("bet") ? "call" : "fold";
      this.finish(`bet ${move}`, `You bet, and the bot ${move}s.`);
    } else if (botPutsIn("check")) {
      this.moves = "check bet";
      this.show("You check, and the bot bets 1.", "Call 1", "Fold");
    } else {
      this.finish("check check", "You both check.");
    }
  }

  finish(moves, story) {
    const gain = payoff(this.yours, this.bots, moves);
    this.hands += 1;
    this.winnings += gain;
    this.isOver = true;
    const result = `You ${gain > 0 ? "win" : "lose"} ${Math.abs(gain)}.`;
    this.show(`${story} It held the ${CARD_WORDS[this.bots]}. ${result}`, "Next hand", "Check");
    this.showReading();
  }

  show(story, putInLabel, outLabel) {
    const { parts } = this;
    parts.yours.textContent = "JQK"[this.yours];
    parts.bots.textContent = this.isOver ? "JQK"[this.bots] : "?";
    parts.bots.classList.toggle("down", !this.isOver);
    parts.story.textContent = story;
    parts.score.textContent = `Hands played: ${this.hands}. Chips won: ${this.winnings}.`;
    parts.putIn.textContent = putInLabel;
    parts.out.textContent = outLabel;
    this.enable("out", !this.isOver);
  }

  // The student's strategy as the notes have it. Where they are empty, the bot expects best play.
  noted() {
    const strategy = {};
    for (const [moves, notes] of Object.entries(this.notes)) {
      const best = this.settings.bot[moves];
      strategy[moves] = notes.map(({ turns, putIn }, card) => (turns ? putIn / turns : best[card]));
    }
    return strategy;
  }

  showReading() {
    const { parts } = this;
    const handsToGo = HANDS_BEFORE_READING - this.hands;
    parts.waiting.hidden = handsToGo <= 0;
    parts.waiting.textContent = `The bot is taking notes on you. Hands until it shows them: ${handsToGo}.`;
    parts.reading.hidden = handsToGo > 0;

    const allBets = total(this.notes[""].map((note) => note.putIn));
    const tally = ({ turns, putIn }) => (turns ? `${putIn} of ${turns}` : "not seen");
    const rows = CARDS.map((card) => {
      const [opening, facingBet] = [this.notes[""][card], this.notes["check bet"][card]];
      const share = allBets ? `${Math.round((100 * opening.putIn) / allBets)}%` : "no bets";
      const cells = [tally(opening), tally(facingBet), share].map((words) => `<td>${words}</td>`);
      return `<tr><th>${CARD_WORDS[card]}</th>${cells.join("")}</tr>`;
    });
    parts.notes.innerHTML = rows.join("");

    const { strategy, gain } = bestReply(this.noted());
    const putsInWith = (moves) => cardWords(CARDS.filter((card) => strategy[moves][card]));
    parts.verdict.textContent =
      `A bot that trusts these notes calls your bets if it holds ${putsInWith("bet")}, and bets after ` +
      `your check if it holds ${putsInWith("check")}. ` +
      `If you play on like this, it wins ${(100 * gain).toFixed(1)} chips in 100 hands. ` +
      `Best play loses ${(100 * bestReply(this.settings.bot).gain).toFixed(1)}. ` +
      "A few hands make rough notes, so play on.";
  }
});
