// Puts the parts together, and shows how things stand.

const shelves = new Shelves();
const courier = new Courier(shelves, draw);
const voice = new VoiceCard(courier);
const sensor = new SensorCard(courier);
new RatingCard(courier);

function draw() {
  const { reach, standing, tally } = courier;
  const [words, tone] = {
    unknown: [say("Connecting…")],
    in: [say("In reach"), "good"],
    out: [say("Out of reach"), "caution"],
    revoked: [say("Link ended"), "danger"],
  }[reach];
  write("reach", words, tone);
  const waiting = say("Waiting to be sent: {}", tally.waiting);
  write("waiting", tally.waiting ? waiting : say("Nothing waiting"));

  const allows = (permission) => Boolean(standing?.permissions.includes(permission));
  const allowsAny = allows("voice") || allows("physiology");
  voice.allow(allows("voice"));
  sensor.allow(allows("physiology"));
  // These lie above the button, which must not move from under a finger.
  if (!voice.isBusy) {
    show("revoked", reach === "revoked");
    show("away", reach === "out");
    show("unstored", courier.lostOne);
    show("unagreed", courier.deletedOne);
    show("sensor-lost", sensor.isLost);
    show("refused", tally.refused);
    show("nothing", standing && !allowsAny);
    // Out of reach, the page would never learn that the baseline is over.
    show("baseline", reach === "in" && allowsAny && standing.baseline);
    show("calm", allows("voice"));
  }
  show("rating", allowsAny);

  const refused = say("Not accepted: {}. Please show this to the supervisor.", tally.refused);
  write("refused-count", refused);
  write("refused-why", tally.why);
  show("leftovers", tally.leftovers);
  write(
    "leftover-count",
    say("Left from another watch or wearer: {}. This page will not send them.", tally.leftovers),
  );
}

function deleteOnRequest(id, remove) {
  byId(id).onclick = async () => {
    if (!confirm(say("Delete them from this phone for good?"))) return;
    await remove();
    await courier.recount();
  };
}

document.documentElement.lang = SETUP.language;
document.title = `${SETUP.code} · Stresslab`;
write("code", SETUP.code);
for (const element of document.querySelectorAll("[data-say]")) {
  element.textContent = say(element.textContent);
}
deleteOnRequest("delete-refused", () => shelves.deleteRefused());
deleteOnRequest("delete-leftovers", () => shelves.deleteLeftovers());
addEventListener("online", () => courier.greetNow());
document.addEventListener("visibilitychange", () => document.hidden || courier.greetNow());
addEventListener("beforeunload", (event) => {
  if (courier.tally.waiting || voice.isBusy || sensor.isBusy) event.preventDefault();
});
draw();
courier.run();
