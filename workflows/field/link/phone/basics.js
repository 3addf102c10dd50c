// What every part of the page uses.

const byId = (id) => document.getElementById(id);
const SETUP = JSON.parse(byId("setup").textContent);

// The wall clock, because the steady one stands still while a phone sleeps.
const nowS = () => Date.now() / 1000;
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

function say(english, number) {
  return (SETUP.words[english] ?? english).replace("{}", number);
}

// A tone adds a sign as well as a colour.
function write(id, text, tone) {
  const element = byId(id);
  // A screen reader would read the same words out again.
  if (element.textContent !== text) element.textContent = text;
  if (tone) element.dataset.tone = tone;
  else delete element.dataset.tone;
}

function show(id, isShown) {
  byId(id).hidden = !isShown;
}

function whenHidden(act, options) {
  document.addEventListener("visibilitychange", () => document.hidden && act(), options);
  addEventListener("pagehide", act, options);
}
