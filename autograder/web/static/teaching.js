// The instructor's pages: following a running step, and copying a link or another text.

const POLL_MS = 700;

// Shows how far the step has come, and the page anew once it has ended.
async function follow(panel) {
  let step;
  try {
    const response = await fetch(panel.dataset.progress);
    step = response.ok ? await response.json() : {};
  } catch {
    step = { label: "The server does not answer. This goes on once it is back", total: 0, said: "" };
  }
  if (!step.label) {
    showEnd(panel);
    return;
  }
  const bar = panel.querySelector("progress");
  if (step.total) Object.assign(bar, { max: step.total, value: step.done });
  else bar.removeAttribute("value");
  panel.querySelector(".label").textContent = step.total ? `${step.label}: ${step.done} of ${step.total}` : `${step.label}…`;
  panel.querySelector(".said").textContent = step.said;
  setTimeout(follow, POLL_MS, panel);
}

// A reload would lose what has been typed or chosen meanwhile.
let hasTyped = false;
document.addEventListener("input", () => (hasTyped = true));

function showEnd(panel) {
  if (hasTyped) {
    panel.textContent = "The step has ended. Reload the page to see how it went.";
    return;
  }
  reloadAt(panel);
}

for (const panel of all("[data-progress]")) follow(panel);
for (const button of all("[data-copies]")) {
  button.onclick = async () => {
    const field = document.getElementById(button.dataset.copies);
    field.select();
    await navigator.clipboard.writeText(field.value);
    showStatus("Copied.");
  };
}
