// Saving without losing what was typed, and the keys.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const [statusLine] = all("#status");
const [marking] = all("#marking");

function tell(text, isBad = false) {
  statusLine.textContent = text;
  statusLine.className = isBad ? "bad" : "";
}

function post(address, fields) {
  const headers = { "X-Proof": document.querySelector("header").dataset.proof };
  return fetch(address, { method: "POST", headers, body: new URLSearchParams(fields) });
}

// A draft outlives a reload. It keeps the version that it was typed on, so it overwrites nothing unseen.
const draftKey = (form) => `draft ${form.getAttribute("action")}`;

function keepDraft(form) {
  const fields = [...new FormData(form)].filter(([name]) => name !== "version" || !form.dataset.wasStale);
  sessionStorage.setItem(draftKey(form), JSON.stringify(fields));
  form.classList.add("unsaved");
}

function restoreDraft(form) {
  const draft = JSON.parse(sessionStorage.getItem(draftKey(form)));
  for (const field of draft ? form.elements : []) {
    const values = draft.filter(([name]) => name === field.name).map(([, value]) => value);
    if (field.type === "checkbox") field.checked = values.includes(field.value);
    else if (values.length) field.value = values[0];
  }
  if (draft) {
    form.closest("details")?.setAttribute("open", "");
    form.classList.add("unsaved");
  }
}

let isSaving = false;
async function save(event) {
  event.preventDefault();
  if (isSaving) return;
  const form = event.target;
  if ("comesLast" in form.dataset && all(".exhibit .unsaved").length) {
    return tell("Not resolved. First save the question that says “Not saved yet”.", true);
  }
  isSaving = true;
  tell("Saving…");
  let reply;
  try {
    reply = await (await post(form.getAttribute("action"), new FormData(form, event.submitter))).json();
  } catch {
    reply = { error: "The server did not answer. What you typed is kept here: save again once it is back." };
  }
  if (reply.error) {
    if (reply.stale && form.elements.version) {
      form.elements.version.value = reply.version || form.elements.version.value;
      form.dataset.wasStale = "yes";
      keepDraft(form);
    }
    // A pause, so that a key which is already on its way does not overwrite what the message tells of.
    setTimeout(() => (isSaving = false), reply.version ? 1000 : 0);
    const advice = reply.version ? "Save again to put yours in its place." : reply.stale ? "Reload the page." : "";
    return tell(`Not saved. ${reply.error} ${advice}`, true);
  }
  sessionStorage.removeItem(draftKey(form));
  sessionStorage.setItem("said", reply.said);
  if (form === marking && reply.go) sessionStorage.setItem("last", location.href);
  reply.go ? location.assign(reply.go) : location.reload();
}

const inRange = (mark) => Number(Math.min(Math.max(mark, 0), Number(marking.dataset.most)).toFixed(6));

function showSum() {
  const ticked = all("[name=item]:checked", marking);
  const sum = ticked.reduce((total, box) => total + Number(box.dataset.points), Number(marking.dataset.start));
  marking.elements.score.placeholder = ticked.length ? inRange(sum) : "";
}

function type(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function setUpMarking() {
  const { score, comment } = marking.elements;
  const [find] = all("#find");
  marking.addEventListener("input", ({ target }) => {
    const typed = parseFloat(score.value.replace(",", "."));
    if (target.name === "item" && !isNaN(typed)) {
      score.value = inRange(typed + (target.checked ? 1 : -1) * target.dataset.points);
    }
    showSum();
  });
  for (const button of all(".reuse")) {
    button.onclick = () => {
      type(comment, `${comment.value.trim()}\n\n${button.textContent}`.trim());
      document.activeElement.blur();
    };
  }
  for (const button of all("[data-score]")) {
    button.onclick = () => {
      if (button.dataset.score === "0") for (const box of all("[name=item]")) box.checked = false;
      type(score, button.dataset.score);
      button.blur();
    };
  }
  find?.addEventListener("input", () => {
    for (const one of all(".reuse")) one.hidden = !one.textContent.toLowerCase().includes(find.value.toLowerCase());
  });
  find?.addEventListener("keydown", (event) => {
    if (event.key === "Enter") event.preventDefault(), all(".reuse:not([hidden])")[0]?.click();
  });
  setInterval(() => post(marking.dataset.hold, {}).catch(() => {}), 60_000);
}

function onKey(event) {
  const { target, key } = event;
  const isTyping = target.matches("textarea, input:not([type=checkbox])");
  if (event.defaultPrevented || event.isComposing) return;
  if (key === "Escape") return target.blur();
  if (key === "Enter") {
    const isFree = !target.matches("textarea, input, a, button, summary") || target.type === "checkbox";
    const form = event.ctrlKey || event.metaKey || isFree ? target.form || marking : null;
    if (form || event.repeat) event.preventDefault();
    if (form && !event.repeat) form.requestSubmit();
    return;
  }
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const bound = all("[data-key]:not([hidden])").find((one) => one.dataset.key === key);
  if (!bound) return;
  event.preventDefault();
  if (bound.matches("textarea, input:not([type=checkbox])")) {
    bound.closest("details")?.setAttribute("open", "");
    bound.focus();
    bound.matches("input") ? bound.select() : bound.setSelectionRange(bound.value.length, bound.value.length);
  } else bound.click();
}

if (marking) setUpMarking();
for (const form of all("form")) {
  form.addEventListener("submit", save);
  if (!form.elements.version) continue;
  restoreDraft(form);
  form.addEventListener("input", () => keepDraft(form));
}
if (marking) showSum();
for (const button of all("[data-confirm]")) button.onclick = () => confirm(button.dataset.confirm);
for (const button of all("[data-names]")) {
  button.onclick = () => {
    document.cookie = `pokergrade-names=${button.dataset.names}; path=/; max-age=31536000; samesite=lax`;
    location.reload();
  };
}
for (const link of all("#last")) link.hidden = !(link.href = sessionStorage.getItem("last") || "");
document.addEventListener("keydown", onKey);
window.addEventListener("pageshow", (event) => event.persisted && location.reload());
tell(sessionStorage.getItem("said") || "");
sessionStorage.removeItem("said");
