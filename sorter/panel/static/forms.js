// Forms are sent in the background, so that a refusal leaves what was entered in place.

import { ask, say } from "./dialogs.js";
import { poll } from "./live.js";

const words = document.body.dataset;
const PATIENCE_MS = 500;

/** The panel's answer: { error }, { go }, { download }, { say }, { reload } or nothing. */
export async function post(url, body) {
  try {
    return await (await fetch(url, { method: "POST", body })).json();
  } catch {
    return { error: words.offline };
  }
}

export function obey(answer) {
  say(answer.error ?? answer.say ?? "", answer.error ? "error" : "");
  if (answer.reload) location.reload();
  else if (answer.go) location.assign(answer.go);
  else if (answer.download) Object.assign(document.createElement("a"), { href: answer.download, download: "" }).click();
}

async function send(form, button) {
  const fields = new FormData(form, button);
  const question = button?.dataset.ask ?? form.dataset.ask;
  const filled = question?.replace(/\{(\w+)\}/g, (mark, name) => fields.get(name) ?? mark);
  if (question && !(await ask(filled, button.textContent))) return {};
  const bytes = fields.getAll("file").reduce((sum, file) => sum + file.size, 0);
  if (bytes > words.maxUpload) return { error: words.tooLarge };
  const slow = setTimeout(() => say(words.working, "working"), PATIENCE_MS);
  const answer = await post(button?.getAttribute("formaction") ?? form.getAttribute("action"), fields);
  clearTimeout(slow);
  return answer;
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  const isStop = form.getAttribute("action") === "/stop"; // never held back
  if (form.classList.contains("sending") && !isStop) return;
  form.classList.add("sending");
  const answer = await send(form, event.submitter);
  obey(answer);
  if (answer.go) return;
  form.classList.remove("sending");
  for (const file of form.querySelectorAll("[type=file]")) file.value = "";
  setTimeout(poll, 200);
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-at-once] :is([type=file], [type=radio])")) target.form.requestSubmit();
});

// The back button may bring a page back as it was left.
addEventListener("pageshow", (event) => event.persisted && location.reload());
