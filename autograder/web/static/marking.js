// The marking pages: their keys, the sum of the ticked items, and what the student will read.
//
// The templates drive it through attributes:
//   data-key         the key that clicks this element, or focuses this field
//   data-score       the mark that this button types
//   data-gives       the score that this button saves for the test in data-field
//   data-moves-on    this link leaves the open answer for another, so that a colleague may have it
//   data-preview     where this form gets what the student would read, to show in the .reading beside it

const markForm = document.querySelector("#marking"); // only an answer's page has one
const TEXT_FIELD = "textarea, input:not([type=checkbox])";
const LOCK_RENEWAL_MS = 60_000;
const PREVIEW_DELAY_MS = 250;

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

function setUpLock() {
  const send = (fields) => post(markForm.dataset.lock, fields, { keepalive: true }).catch(() => {}); // it loses no work
  setInterval(send, LOCK_RENEWAL_MS, {});
  for (const link of all("[data-moves-on]")) {
    link.addEventListener("click", (event) => {
      const opensNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
      if (opensNewTab || markForm.classList.contains("unsaved")) return;
      // It goes first, or it might end the lock of the page that comes next, which can be this one again.
      event.preventDefault();
      send({ leave: "" }).then(() => location.assign(link.href));
    });
  }
}

function setUpRubricSum(form) {
  form.addEventListener("input", () => {
    let sum = 0;
    for (const row of all(".rubric-row:has(input)", form)) {
      const points = parseFloat(row.querySelector("[name^=points]").value.replace(",", "."));
      if (points > 0 && !row.querySelector("[name^=remove]")?.checked) sum += points;
    }
    const total = Number(sum.toFixed(4));
    const worth = Number(Number(markForm.dataset.maxPoints).toFixed(4));
    const warning = total && total !== worth ? `These add up to ${total}, but the question is worth ${worth}.` : "";
    form.querySelector("output").textContent = warning;
  });
}

// What the student will read. The server makes it, from the same template as the feedback.

function setUpPreview(form) {
  const reading = form.closest(".split").querySelector(".reading");
  let timer;
  let latest = 0;
  async function refresh() {
    const number = ++latest;
    const reply = await post(form.dataset.preview, new FormData(form)).then((response) => response.json(), () => ({}));
    if (number === latest) reading.innerHTML = reply.html ?? "";
  }
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, PREVIEW_DELAY_MS);
  });
}

// Keys.

function onKey(event) {
  if (event.defaultPrevented || event.isComposing || event.target.closest("dialog")) return;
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
  setUpLock();
  setUpRubricSum(document.querySelector("#rubric"));
  showSum();
  markForm.addEventListener("saved", ({ detail }) => {
    if (detail.go) sessionStorage.setItem("last", location.href);
  });
}
for (const form of all("[data-preview]")) setUpPreview(form);
for (const button of all("[data-gives]")) {
  button.onclick = () => {
    typeInto(button.form.elements[button.dataset.field], button.dataset.gives);
    button.form.requestSubmit();
  };
}
for (const link of all("#last")) {
  const lastAnswer = sessionStorage.getItem("last") || "";
  link.href = lastAnswer;
  link.hidden = !lastAnswer;
}
document.addEventListener("keydown", onKey);
