// Messages and questions. Text is always set as text.

const toast = document.getElementById("toast");
const SHOWN_MS = 7000;
let timer;

/** An error, or news of work under way, stays until it is tapped or replaced. */
export function say(text, kind = "") {
  clearTimeout(timer);
  toast.textContent = text;
  toast.className = kind;
  if (text && !kind) timer = setTimeout(() => say(""), SHOWN_MS);
}

/** Whether the dialog was closed with its "yes" button. */
export function agreed(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

export function ask(question, yes) {
  const dialog = document.getElementById("question");
  dialog.querySelector("p").textContent = question;
  dialog.querySelector(".primary").textContent = yes;
  return agreed(dialog);
}

say(toast.textContent);
toast.addEventListener("click", () => say(""));
document.addEventListener("click", () => toast.className === "error" && say(""), true);
