// Labelling: one tap for each cocoon, saved at once and in order.

import { obey, post } from "./forms.js";

const bench = document.querySelector("[data-labels]");
const cells = [...(bench?.querySelectorAll("[data-serial]") ?? [])];
const answers = [...document.querySelectorAll("[data-label]")];
const KEYS = { f: 0, 1: 0, m: 1, 2: 1, "?": 2, 0: 2 };
let current;
let saving = Promise.resolve();

/** Past the last cocoon there is none, so that one tap too many changes nothing. */
function select(cell) {
  current?.removeAttribute("aria-current");
  current = cell;
  cell?.setAttribute("aria-current", "true");
  cell?.scrollIntoView({ block: "nearest" });
  document.getElementById("current").textContent = cell?.dataset.serial ?? "✓";
  for (const answer of answers) answer.disabled = !cell;
}

async function save(cell, answer) {
  const fields = new URLSearchParams({ serial: cell.dataset.serial, label: answer.dataset.label });
  const reply = await post(bench.dataset.labels, fields);
  if (!reply.tally) {
    obey(reply);
    select(cell);
    return false;
  }
  cell.className = answer.className; // only what is saved is shown
  cell.querySelector("b").textContent = answer.dataset.mark;
  for (const count of document.querySelectorAll("[data-tally]")) {
    count.textContent = reply.tally[count.dataset.tally] ?? 0;
  }
  return true;
}

function give(answer) {
  const cell = current;
  if (!cell) return;
  select(cells[cells.indexOf(cell) + 1]);
  // After a failure, the taps already made are dropped: the operator goes on from that cocoon.
  const turn = (saving = saving.then((going) => going !== false && save(cell, answer)));
  turn.then(() => turn === saving && (saving = Promise.resolve()));
}

if (cells.length) {
  for (const cell of cells) cell.addEventListener("click", () => select(cell));
  for (const answer of answers) answer.addEventListener("click", () => give(answer));
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (event.key in KEYS) give(answers[KEYS[event.key]]);
    else if (event.key === "Backspace") select(cells[cells.indexOf(current) - 1] ?? current ?? cells.at(-1));
  });
  select(cells.find((cell) => !cell.className));
}
