// What all playables share. Each has its own light background, so it reads in any theme.

const STYLE = `
  :host { display: block; }
  .panel { box-sizing: border-box; max-width: 680px; padding: 16px; border: 1px solid #c3c9d1;
    border-radius: 12px; background: #fff; color: #16181d; color-scheme: light;
    font: 14px/1.45 Helvetica, Arial, sans-serif; }
  .row { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; margin: 8px 0; }
  p { margin: 8px 0; }
  button { padding: 6px 14px; border: 1px solid #0b4f8a; border-radius: 6px; background: #fff;
    color: #0b4f8a; font: inherit; cursor: pointer; }
  button.main { background: #0b4f8a; color: #fff; }
  button[aria-disabled="true"] { opacity: .4; cursor: default; }
  :focus-visible { outline: 3px solid #c8500a; outline-offset: 2px; }
  [hidden] { display: none !important; }
`;

// A subclass has `markup()`, with `data-part` on what it needs again, and `start()`.
class Playable extends HTMLElement {
  connectedCallback() {
    if (this.shadowRoot) return;  // JupyterLab puts an output back as it scrolls into view.
    this.settings = JSON.parse(this.dataset.settings);
    const root = this.attachShadow({ mode: "open" });
    root.innerHTML = `<style>${STYLE}</style><div class="panel">${this.markup()}</div>`;
    this.parts = {};
    for (const part of root.querySelectorAll("[data-part]")) {
      this.parts[part.dataset.part] = part;
    }
    // JupyterLab would take these keys for its own shortcuts.
    this.setAttribute("data-lm-suppress-shortcuts", "true");
    this.addEventListener("keydown", (event) => event.stopPropagation());
    this.start();
  }

  // A button that is switched off stays in reach of the keyboard, so the focus is never lost.
  onPress(name, action) {
    const button = this.parts[name];
    button.addEventListener("click", () => button.getAttribute("aria-disabled") === "true" || action());
  }

  enable(name, isEnabled) {
    this.parts[name].setAttribute("aria-disabled", String(!isEnabled));
  }
}

function register(tag, element) {
  if (!customElements.get(tag)) customElements.define(tag, element);
}

function total(numbers) {
  return numbers.reduce((sum, number) => sum + number, 0);
}
