// The marking pages' one script. It saves forms without losing what was typed, and gives the pages their keys.
//
// The templates drive it through attributes:
//   data-key         the key that clicks this element, or focuses this field
//   data-confirm     a question to ask before this button acts
//   data-score       the mark that this button types
//   data-gives       the score that this button saves for the test in data-field
//   data-names       whether this button shows or hides students' names
//   data-comes-last  this form waits until the page's questions are saved

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const statusLine = document.querySelector("#status");
const markForm = document.querySelector("#marking"); // only an answer's page has one
const TEXT_FIELD = "textarea, input:not([type=checkbox])";
const LOCK_RENEWAL_MS = 60_000;

function showStatus(text, isError = false) {
  statusLine.textContent = text;
  statusLine.className = isError ? "bad" : "";
}

function post(address, fields) {
  const headers = { "X-Proof": document.querySelector("header").dataset.proof };
  return fetch(address, { method: "POST", headers, body: new URLSearchParams(fields) });
}

// Drafts. A draft outlives a reload. It keeps the version that it was typed on, so it overwrites nothing unseen.

const draftKey = (form) => `draft ${form.getAttribute("action")}`;

function keepDraft(form) {
  // Once the marker has been told that it is stale, a reload should bring the page's new version.
  const fields = [...new FormData(form)].filter(([name]) => name !== "version" || !form.dataset.wasStale);
  sessionStorage.setItem(draftKey(form), JSON.stringify(fields));
  form.classList.add("unsaved");
}

function restoreDraft(form) {
  const draft = JSON.parse(sessionStorage.getItem(draftKey(form)));
  if (!draft) return;
  for (const field of form.elements) {
    const values = draft.filter(([name]) => name === field.name).map(([, value]) => value);
    if (field.type === "checkbox") field.checked = values.includes(field.value);
    else if (values.length) field.value = values[0];
  }
  form.closest("details")?.setAttribute("open", "");
  form.classList.add("unsaved");
}

// Saving. The server replies with {said, go}, or with {error, stale, version}.

let isSaving = false;

async function save(event) {
  event.preventDefault();
  if (isSaving) return;
  const form = event.target;
  if ("comesLast" in form.dataset && all(".question-review .unsaved").length) {
    showStatus("Not resolved. First save the question that says “Not saved yet”.", true);
    return;
  }
  isSaving = true;
  showStatus("Saving…");
  let reply;
  try {
    const response = await post(form.getAttribute("action"), new FormData(form, event.submitter));
    reply = await response.json();
  } catch {
    reply = { error: "The server did not answer. What you typed is kept here: save again once it is back." };
  }
  if (reply.error) onRefused(form, reply);
  else onSaved(form, reply);
}

function onRefused(form, reply) {
  const { version } = form.elements;
  if (reply.stale && version) {
    version.value = reply.version || version.value;
    form.dataset.wasStale = "yes";
    keepDraft(form);
  }
  // A pause, so that a key which is already on its way does not overwrite what the message tells of.
  setTimeout(() => (isSaving = false), reply.version ? 1000 : 0);
  let advice = "";
  if (reply.version) advice = "Save again to put yours in its place.";
  else if (reply.stale) advice = "Reload the page.";
  showStatus(`Not saved. ${reply.error} ${advice}`, true);
}

function onSaved(form, reply) {
  sessionStorage.removeItem(draftKey(form));
  sessionStorage.setItem("said", reply.said); // for the next page to show
  if (form === markForm && reply.go) sessionStorage.setItem("last", location.href);
  if (reply.go) location.assign(reply.go);
  else location.reload();
}

// An answer's page.

function clampMark(mark) {
  const clamped = Math.min(Math.max(mark, 0), Number(markForm.dataset.maxPoints));
  return Number(clamped.toFixed(6));
}

// What the ticked items come to shows in the mark's field, until a number is typed there.
function showSum() {
  const ticked = all("[name=item]:checked", markForm);
  let sum = Number(markForm.dataset.startingMark);
  for (const checkbox of ticked) sum += Number(checkbox.dataset.points);
  markForm.elements.score.placeholder = ticked.length ? clampMark(sum) : "";
}

function typeInto(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function setUpMark() {
  const { score } = markForm.elements;
  // Ticking an item also moves a mark that was typed.
  markForm.addEventListener("input", ({ target }) => {
    const typed = parseFloat(score.value.replace(",", "."));
    if (target.name === "item" && !isNaN(typed)) {
      const sign = target.checked ? 1 : -1;
      score.value = clampMark(typed + sign * target.dataset.points);
    }
    showSum();
  });
  for (const button of all("[data-score]")) {
    button.onclick = () => {
      if (button.dataset.score === "0") {
        for (const checkbox of all("[name=item]")) checkbox.checked = false;
      }
      typeInto(score, button.dataset.score);
      button.blur();
    };
  }
}

function setUpReusableComments() {
  const { comment } = markForm.elements;
  for (const button of all(".reuse")) {
    button.onclick = () => {
      typeInto(comment, `${comment.value.trim()}\n\n${button.textContent}`.trim());
      document.activeElement.blur();
    };
  }
  const search = document.querySelector("#find");
  if (!search) return;
  search.addEventListener("input", () => {
    const wanted = search.value.toLowerCase();
    for (const button of all(".reuse")) button.hidden = !button.textContent.toLowerCase().includes(wanted);
  });
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    document.querySelector(".reuse:not([hidden])")?.click();
  });
}

function renewLock() {
  post(markForm.dataset.lock, {}).catch(() => {}); // a lock that runs out loses no work
}

// Keys.

function onKey(event) {
  if (event.defaultPrevented || event.isComposing) return;
  if (event.key === "Escape") event.target.blur();
  else if (event.key === "Enter") onEnter(event);
  else if (!(event.target.matches(TEXT_FIELD) || event.ctrlKey || event.metaKey || event.altKey)) onShortcut(event);
}

// Enter saves, unless it means something else where the focus is. Ctrl+Enter saves anywhere.
function onEnter(event) {
  const { target } = event;
  const hasOtherMeaning = target.matches("textarea, input, a, button, summary") && target.type !== "checkbox";
  const saves = event.ctrlKey || event.metaKey || !hasOtherMeaning;
  const form = saves ? target.form || markForm : null;
  // A key that is held down must not save one answer after another.
  if (form || event.repeat) event.preventDefault();
  if (form && !event.repeat) form.requestSubmit();
}

function onShortcut(event) {
  const element = all("[data-key]:not([hidden])").find((candidate) => candidate.dataset.key === event.key);
  if (!element) return;
  event.preventDefault();
  if (!element.matches(TEXT_FIELD)) {
    element.click();
    return;
  }
  element.closest("details")?.setAttribute("open", "");
  element.focus();
  if (element.matches("input")) element.select();
  else element.setSelectionRange(element.value.length, element.value.length);
}

// Setting the page up.

if (markForm) {
  setUpMark(); // before the drafts' listener, so that a draft has the mark as it was moved
  setUpReusableComments();
  setInterval(renewLock, LOCK_RENEWAL_MS);
}
for (const form of all("form")) {
  form.addEventListener("submit", save);
  if (form.elements.version) {
    restoreDraft(form);
    form.addEventListener("input", () => keepDraft(form));
  }
}
if (markForm) showSum();
for (const button of all("[data-confirm]")) button.onclick = () => confirm(button.dataset.confirm);
for (const button of all("[data-gives]")) {
  button.onclick = () => {
    typeInto(button.form.elements[button.dataset.field], button.dataset.gives);
    button.form.requestSubmit();
  };
}
for (const button of all("[data-names]")) {
  button.onclick = () => {
    document.cookie = `pokergrade-names=${button.dataset.names}; path=/; max-age=31536000; samesite=lax`;
    location.reload();
  };
}
for (const link of all("#last")) {
  const lastAnswer = sessionStorage.getItem("last") || "";
  link.href = lastAnswer;
  link.hidden = !lastAnswer;
}
document.addEventListener("keydown", onKey);
// A page that comes back from the browser's history has old marks and versions.
window.addEventListener("pageshow", (event) => {
  if (event.persisted) location.reload();
});
showStatus(sessionStorage.getItem("said") || "");
sessionStorage.removeItem("said");
