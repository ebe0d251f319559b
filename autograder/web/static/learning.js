// A student's page: fetches the list of attempts anew, for as long as a check is under way.

const FIRST_WAIT_MS = 400;
const LONGEST_WAIT_MS = 10_000; // In a rush, hundreds of pages wait.

async function followAttempts(list, wait, shownHtml) {
  if (!list.querySelector("[data-is-settling]")) return;
  await new Promise((resolve) => setTimeout(resolve, wait));
  let html = shownHtml;
  try {
    html = (await (await fetch(list.dataset.follows)).json()).html ?? shownHtml;
  } catch {
    // The site may be restarting, so try again.
  }
  if (html !== shownHtml) {
    const opened = all("details[open]", list).map((attempt) => attempt.id);
    list.innerHTML = html;
    for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  }
  followAttempts(list, Math.min(wait * 1.3, LONGEST_WAIT_MS), html);
}

for (const list of all("[data-follows]")) followAttempts(list, FIRST_WAIT_MS, "");
