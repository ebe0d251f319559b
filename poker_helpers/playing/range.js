// The 13 by 13 chart of an opponent's range. Python has worked it out for every line of moves.

// From pale to dark, as in the lessons' other charts.
const SHADES = [
  "#ffffd9", "#edf8b1", "#c7e9b4", "#7fcdbb", "#41b6c4", "#1d78b4", "#225ea8", "#253494", "#081d58",
];
const FIRST_DARK_SHADE = 5;

function percent(share) {
  return share < 0.05 ? "<0.1" : share.toFixed(1);
}

register("poker-range", class extends Playable {
  markup() {
    return `
      <style>
        figure { margin: 0 12px 0 0; }
        .cards { height: 72px; }
        .cards svg { height: 72px !important; width: auto; }
        .chart { display: grid; grid-template-columns: repeat(13, 1fr); gap: 1px; max-width: 600px; }
        .chart div { display: flex; flex-direction: column; justify-content: center; height: 34px;
          font-size: 11px; line-height: 1.2; text-align: center; color: #757b85; }
      </style>
      <div class="row">
        <figure><figcaption>You hold</figcaption><div class="cards" data-part="hand"></div></figure>
        <figure>
          <figcaption data-part="street"></figcaption><div class="cards" data-part="board"></div>
        </figure>
      </div>
      <div class="row">
        <button class="main" data-part="bet">Opponent bets</button>
        <button class="main" data-part="check">Opponent checks</button>
        <button data-part="undo">Undo</button>
        <button data-part="restart">Start again</button>
      </div>
      <p role="status" data-part="summary" style="min-height: 2.9em"></p>
      <div class="chart" role="img" aria-label="The chance of each starting hand" data-part="chart"></div>
      <p>In percent. Pairs on the diagonal, suited (s) above it, offsuit (o) below.</p>`;
  }

  start() {
    this.parts.hand.innerHTML = this.settings.hand;
    this.onPress("bet", () => this.show([...this.moves, "bet"]));
    this.onPress("check", () => this.show([...this.moves, "check"]));
    this.onPress("undo", () => this.show(this.moves.slice(0, -1)));
    this.onPress("restart", () => this.show([]));
    this.show([]);
  }

  chartAfter(moves) {
    return this.settings.charts[moves.join(" ")];
  }

  show(moves) {
    this.moves = moves;
    const { streets } = this.settings;
    const isOver = moves.length === streets.length;
    const street = isOver ? streets.at(-1) : streets[moves.length];
    const question = `${street.name}, what does your opponent do?`;
    this.parts.street.textContent = isOver ? "The hand is over" : question;
    this.parts.board.innerHTML = street.board;
    for (const move of ["bet", "check"]) {
      this.enable(move, Boolean(this.chartAfter([...moves, move])));
    }
    this.enable("undo", moves.length > 0);
    this.enable("restart", moves.length > 0);

    const shares = this.chartAfter(moves);
    this.parts.summary.textContent = this.summary(shares);
    this.draw(shares);
  }

  summary(shares) {
    const { names, streets } = this.settings;
    if (!this.moves.length) return "No moves yet. Only the cards that you can see shape this range.";
    const told = this.moves.map((move, at) => `a ${move} ${streets[at].name.toLowerCase()}`);
    const ranked = [...names.keys()].filter((at) => shares[at] > 0).sort((a, b) => shares[b] - shares[a]);
    const likeliest = ranked.slice(0, 3).map((at) => `${names[at]} (${percent(shares[at])}%)`);
    return `So far: ${told.join(", ")}. Among the likeliest hands: ${likeliest.join(", ")}.`;
  }

  draw(shares) {
    const largest = Math.max(...shares);
    const cells = this.settings.names.map((name, at) => {
      if (!shares[at]) return `<div>${name}</div>`;
      const shade = Math.round((shares[at] / largest) * (SHADES.length - 1));
      const ink = shade < FIRST_DARK_SHADE ? "#000" : "#fff";
      const look = `background: ${SHADES[shade]}; color: ${ink}`;
      return `<div style="${look}"><b>${name}</b>${percent(shares[at]).replace("<", "&lt;")}</div>`;
    });
    this.parts.chart.innerHTML = cells.join("");
  }
});
