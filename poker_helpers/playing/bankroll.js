// A hundred players with the same chips and the same skill, who bet one chip at a time.

const PLAYERS = 100;
const BETS = 1000;
const BETS_PER_POINT = 5;  // More points than this would not show.
const [LEFT, RIGHT, TOP, BOTTOM] = [44, 620, 20, 270];  // of the plot, within the picture

function playOut(bankroll, p) {
  const path = [bankroll];
  while (path.length <= BETS && path.at(-1) > 0) {
    path.push(path.at(-1) + (Math.random() < p ? 1 : -1));
  }
  return path;
}

function isBroke(path) {
  return path.at(-1) === 0;
}

register("poker-bankroll", class extends Playable {
  markup() {
    const { bankroll, mostChips, p } = this.settings;
    const percent = 100 * p;
    return `
      <style>
        label { display: flex; align-items: center; gap: 8px; }
        label span { width: 190px; }
        input { width: 220px; accent-color: #0b4f8a; }
        svg { width: 100%; font-size: 12px; }
      </style>
      <label><span>Chips at the start</span>
        <input type="range" data-part="bankroll" min="1" max="${mostChips}" value="${bankroll}">
        <b data-part="bankrollShown"></b></label>
      <label><span>Chance of winning each bet</span>
        <input type="range" data-part="percent" step="0.5" value="${percent}"
          min="${Math.min(45, Math.floor(percent))}" max="${Math.max(60, Math.ceil(percent))}">
        <b data-part="percentShown"></b></label>
      <div class="row">
        <button class="main" data-part="again">Play them again</button>
        <span role="status" data-part="summary"></span>
      </div>
      <svg viewBox="0 0 640 306" role="img" aria-label="Each player's chips" data-part="plot"></svg>`;
  }

  start() {
    this.parts.bankroll.addEventListener("input", () => this.play());
    this.parts.percent.addEventListener("input", () => this.play());
    this.onPress("again", () => this.play());
    this.play();
  }

  play() {
    const bankroll = this.parts.bankroll.valueAsNumber;
    const percent = this.parts.percent.valueAsNumber;
    this.parts.bankrollShown.textContent = bankroll;
    this.parts.percentShown.textContent = `${percent}%`;

    const paths = Array.from({ length: PLAYERS }, () => playOut(bankroll, percent / 100));
    const broke = paths.filter(isBroke).length;
    const ahead = paths.filter((path) => path.at(-1) > bankroll).length;
    this.parts.summary.textContent = `Of ${PLAYERS} players, ${broke} went broke and ${ahead} ended ahead.`;
    this.draw(paths);
  }

  draw(paths) {
    const highest = 20 * Math.ceil(Math.max(...paths.map((path) => Math.max(...path))) / 20);
    const x = (bets) => (LEFT + ((RIGHT - LEFT) * bets) / BETS).toFixed(1);
    const y = (chips) => (BOTTOM - ((BOTTOM - TOP) * chips) / highest).toFixed(1);

    const shapes = [`<path d="M${LEFT} ${TOP}V${BOTTOM}H${RIGHT}" fill="none" stroke="#16181d"/>`];
    for (const quarter of [0, 1, 2, 3, 4]) {
      const [chips, bets] = [(highest * quarter) / 4, (BETS * quarter) / 4];
      shapes.push(`<text x="${LEFT - 8}" y="${y(chips)}" dy="4" text-anchor="end">${chips}</text>`);
      shapes.push(`<text x="${x(bets)}" y="${BOTTOM + 18}" text-anchor="middle">${bets}</text>`);
    }
    shapes.push(`<text x="${LEFT}" y="10" text-anchor="middle">Chips</text>`);
    const label = "Bets made (a cross marks each ruin)";
    shapes.push(`<text x="${x(BETS / 2)}" y="302" text-anchor="middle">${label}</text>`);

    for (const path of paths) {
      const last = path.length - 1;
      const shown = [...path.keys()].filter((bets) => bets % BETS_PER_POINT === 0 || bets === last);
      const points = shown.map((bets) => `${x(bets)},${y(path[bets])}`).join(" ");
      const look = isBroke(path) ? 'stroke="#c8500a" opacity=".6"' : 'stroke="#0b4f8a" opacity=".3"';
      shapes.push(`<polyline points="${points}" fill="none" stroke-width=".8" ${look}/>`);
      if (isBroke(path)) {
        shapes.push(`<path d="M${x(last)} ${y(0)}m-3-3l6 6m0-6l-6 6" stroke="#c8500a" stroke-width="1.5"/>`);
      }
    }
    this.parts.plot.innerHTML = shapes.join("");
  }
});
