// Saves every form of the site without losing what was typed. The other scripts build on this one.
//
// The server replies to a form with one of:
//   {said, go, tone}          it is saved: go there or reload, and say that
//   {ask}                     a question to put first, after which the form is sent again
//   {error, stale, version}   it is refused. With a version, saving again overwrites what the error tells of.
//
// A form with the attribute data-comes-last waits until the page's other forms are saved. With data-failure and
// data-no-answer, it has words of its own for a refusal and for silence.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const statusLine = document.querySelector("#status");

function showStatus(text, tone = "") {
  statusLine.textContent = text;
  statusLine.className = tone;
}

function post(address, fields, options = {}) {
  const headers = { "X-Proof": document.querySelector("header").dataset.proof };
  const hasFiles = fields instanceof FormData && [...fields.values()].some((value) => value instanceof File);
  return fetch(address, { method: "POST", headers, body: hasFiles ? fields : new URLSearchParams(fields), ...options });
}

// Drafts. A form with a version has one, which outlives a reload. It keeps the hidden fields that it was typed
// on, and is put back by itself only while the page still has those. So it never overwrites anything unseen.

const draftKey = (form) => `draft ${form.getAttribute("action")}`;
const basisOf = (form) => JSON.stringify(all("[type=hidden]", form).map((field) => field.value));

function keepDraft(form) {
  sessionStorage.setItem(draftKey(form), JSON.stringify({ basis: basisOf(form), fields: [...new FormData(form)] }));
  form.classList.remove("has-old-draft");
  form.classList.add("unsaved");
}

function showDraft(form, draft) {
  for (const field of all("input:not([type=hidden]), textarea", form)) {
    const values = draft.fields.filter(([name]) => name === field.name).map(([, value]) => value);
    if (field.type === "checkbox") field.checked = values.includes(field.value);
    else if (values.length) field.value = values[0];
  }
  form.dispatchEvent(new Event("input"));
}

function setUpDraft(form) {
  const draft = JSON.parse(sessionStorage.getItem(draftKey(form)));
  form.addEventListener("input", () => keepDraft(form));
  form.querySelector("[data-draft=show]").onclick = () => showDraft(form, draft);
  for (const button of all("[data-draft=discard]", form)) {
    button.onclick = () => {
      sessionStorage.removeItem(draftKey(form));
      location.reload();
    };
  }
  if (!draft?.fields) return;
  form.closest("details")?.setAttribute("open", "");
  if (draft.basis === basisOf(form)) showDraft(form, draft);
  else form.classList.add("has-old-draft");
}

// Asking.

function isConfirmed({ question, yes, no }) {
  const dialog = document.querySelector("dialog");
  const [noButton, yesButton] = all("button", dialog);
  dialog.querySelector("p").textContent = question;
  noButton.textContent = no;
  yesButton.textContent = yes;
  dialog.showModal();
  return new Promise((resolve) => {
    const answer = (isYes) => () => {
      dialog.close();
      resolve(isYes);
    };
    yesButton.onclick = answer(true);
    noButton.onclick = dialog.oncancel = answer(false);
  });
}

// Saving.

let isSaving = false;

async function save(event) {
  event.preventDefault();
  if (isSaving) return;
  const form = event.target;
  if ("comesLast" in form.dataset && all("form.unsaved").some((other) => other !== form)) {
    showStatus("Not resolved. First save the question that says “Not saved yet”.", "bad");
    return;
  }
  isSaving = true;
  const fields = new FormData(form, event.submitter);
  let reply = await send(form, fields);
  while (reply.ask) {
    showStatus("");
    if (!(await isConfirmed(reply.ask))) {
      isSaving = false;
      form.elements[reply.ask.focus]?.focus();
      return;
    }
    fields.append("confirmed", reply.ask.key);
    reply = await send(form, fields);
  }
  if (reply.error) onRefused(form, reply);
  else onSaved(form, reply);
}

async function send(form, fields) {
  showStatus(form.querySelector("[type=file]") ? "Sending…" : "Saving…", "busy");
  try {
    const response = await post(form.getAttribute("action"), fields);
    const isOurs = response.headers.get("Content-Type") === "application/json";
    if (response.status === 413 && !isOurs) return { error: "That is more than the proxy in front of the site takes." };
    return await response.json();
  } catch {
    const usual = "The server did not answer. What you typed is kept here: try again once it is back.";
    return { error: form.dataset.noAnswer ?? usual, isUnsure: "noAnswer" in form.dataset };
  }
}

function onRefused(form, reply) {
  const { version } = form.elements;
  if (reply.version && version) {
    version.value = reply.version; // The message shows that version, and no later one.
    keepDraft(form);
  }
  // A pause, so that a key which is already on its way does not overwrite what the message tells of.
  setTimeout(() => (isSaving = false), reply.version ? 1000 : 0);
  let advice = "";
  if (reply.version) advice = "Save again to put yours in its place.";
  else if (reply.stale) advice = "Reload the page.";
  const failure = reply.isUnsure ? "" : (form.dataset.failure ?? (version ? "Not saved." : "Not done."));
  showStatus(`${failure} ${reply.error} ${advice}`, "bad");
}

function onSaved(form, reply) {
  sessionStorage.removeItem(draftKey(form));
  sessionStorage.setItem("said", JSON.stringify([reply.said, reply.tone])); // for the next page to show
  form.dispatchEvent(new CustomEvent("saved", { detail: reply }));
  const target = new URL(reply.go || location.href, location.href);
  if (target.pathname + target.search !== location.pathname + location.search) {
    location.assign(target);
    return;
  }
  reloadAt(form);
}

// A reload keeps the place on the page, so the keyboard should keep its place too: in this element's section,
// or in the one that its data-leads-to names.
function reloadAt(element) {
  sessionStorage.setItem("focus", element.dataset.leadsTo ?? element.closest("section[id]")?.id ?? "");
  if (location.hash) location.replace(location.pathname + location.search); // It would take the focus.
  else location.reload();
}

// Setting the page up. Drafts come last, so that the other scripts see them being put back.

for (const form of all("form")) form.addEventListener("submit", save);
document.addEventListener("DOMContentLoaded", () => {
  for (const form of all("form")) if (form.elements.version) setUpDraft(form);
});
for (const button of all("[data-names]")) {
  button.onclick = () => {
    document.cookie = `pokergrade-names=${button.dataset.names}; path=/; max-age=31536000; samesite=lax`;
    location.reload();
  };
}
// A page that comes back from the browser's history has old marks and versions.
window.addEventListener("pageshow", (event) => {
  if (event.persisted) location.reload();
});
showStatus(...JSON.parse(sessionStorage.getItem("said") || '[""]'));
document.getElementById(sessionStorage.getItem("focus"))?.focus();
sessionStorage.removeItem("said");
sessionStorage.removeItem("focus");
