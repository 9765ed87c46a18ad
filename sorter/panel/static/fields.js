// Filling in forms without a keyboard: pick-lists, day steps and the on-screen keypad.

import { agreed } from "./dialogs.js";

const LETTERS = ["1234567890⌫", "qwertyuiop-", "asdfghjkl@/", "⇧zxcvbnm.×␣"];
const SHIFTED = ["!#$%^&*()+⌫", "QWERTYUIOP_", "ASDFGHJKL:?", "⇧ZXCVBNM,=␣"];
const DIGITS = { numeric: ["123", "456", "789", "C0⌫"], decimal: ["123", "456", "789", ".0⌫"] };
const isPhone = /Mobi|Android|iPad/.test(navigator.userAgent);
const keypad = document.getElementById("keypad");
const DAY_MS = 86_400_000;

function set(input, value) {
  input.value = value;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

function layOut(rows) {
  const make = (tag, ...children) => {
    const element = document.createElement(tag);
    element.append(...children);
    return element;
  };
  const lines = rows.map((row) => make("div", ...[...row].map((key) => make("button", key))));
  keypad.querySelector(".keys").replaceChildren(...lines);
}

async function typeInto(input) {
  const digits = DIGITS[input.dataset.keys];
  let text = [...input.value];
  let untouched = true;
  let shifted = false;
  const show = () => {
    const hidden = input.type === "password";
    keypad.querySelector("output").textContent = hidden ? "•".repeat(text.length) : text.join("");
  };
  keypad.querySelector(".keys").onclick = ({ target }) => {
    const key = target.closest("button")?.textContent;
    if (!key) return;
    if (key === "⇧") layOut((shifted = !shifted) ? SHIFTED : LETTERS);
    else if (key === "⌫") text.pop();
    else if (digits && key === "C") text = [];
    else if (digits && untouched) text = [key]; // a new number replaces the old
    else if (text.length !== input.maxLength) text.push(key === "␣" ? " " : key);
    untouched = false;
    show();
  };
  keypad.className = digits ? "" : "letters";
  keypad.querySelector("span").textContent = input.closest("label").firstElementChild.textContent;
  layOut(digits ?? LETTERS);
  show();
  if (await agreed(keypad)) set(input, text.join(""));
}

function stepDays(input, days) {
  const from = input.value || input.form.elements.date.value;
  if (from) set(input, new Date(Date.parse(from) + days * DAY_MS).toISOString().slice(0, 10));
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const input = event.target.closest(".field")?.querySelector("input");
  const touched = event.pointerType === "touch" && event.target.matches("[data-keys]") && !isPhone;
  if (touched || button?.matches("[data-keypad]")) typeInto(input);
  else if (button?.matches("[data-pick]")) set(input, button.textContent);
  else if (button?.matches("[data-days]")) stepDays(input, Number(button.dataset.days));
  else if (button?.matches("[data-print]")) document.querySelector("iframe").contentWindow.print();
  else if (button?.matches("[data-tick-all]")) {
    for (const box of button.form.querySelectorAll("[type=checkbox]:not(:checked)")) box.click();
  }
});

document.body.classList.toggle("phone", isPhone);
