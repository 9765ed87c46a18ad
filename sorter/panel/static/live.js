// Follows the machine: swaps in the regions that the panel has drawn, and renews stale pages.

const EVERY_MS = 1000;
const PATIENCE_MS = 4000;
const main = document.querySelector("main");
const shown = new WeakMap();
let stamp = document.body.dataset.stamp;
let renewedAt = performance.now();
let pressing = false;
let edited = false;

function swap(element, html) {
  if (shown.get(element) === html || (pressing && element.querySelector("a, button"))) return;
  element.innerHTML = html.trim();
  shown.set(element, html);
}

const inUse = () => pressing || edited || document.querySelector("dialog[open], .sending, main input:focus");

async function renewPage(newStamp) {
  const everyS = main.querySelector("[data-every]")?.dataset.every ?? Infinity;
  const due = newStamp !== stamp || performance.now() - renewedAt >= 1000 * everyS;
  if (!due || !main.classList.contains("follows") || inUse()) return;
  const response = await fetch(location.href, {
    headers: { "X-Refresh": "1" },
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok || response.redirected || inUse()) return;
  const html = page.querySelector("main").innerHTML;
  if (html !== main.innerHTML) main.innerHTML = html;
  stamp = newStamp;
  renewedAt = performance.now();
}

export async function poll() {
  if (!document.querySelector("nav")) return;
  try {
    const response = await fetch("/live.json", { signal: AbortSignal.timeout(PATIENCE_MS) });
    const regions = await response.json();
    if (regions.go) return location.assign(regions.go);
    for (const element of document.querySelectorAll("[data-region]")) {
      swap(element, regions[element.dataset.region]);
    }
    document.body.classList.remove("unanswered");
    await renewPage(regions.stamp);
  } catch {
    document.body.classList.add("unanswered");
  }
}

async function follow() {
  if (!document.hidden) await poll();
  setTimeout(follow, EVERY_MS);
}

// A button that is replaced between press and release would lose the tap.
addEventListener("pointerdown", () => (pressing = true));
for (const end of ["pointerup", "pointercancel"]) {
  addEventListener(end, () => setTimeout(() => (pressing = false), 100));
}
main.addEventListener("input", () => (edited = true));
document.addEventListener("visibilitychange", poll);
setTimeout(follow, EVERY_MS);
