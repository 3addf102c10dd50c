// The buttons that connect a sensor, and the screen that must stay on while one is.

class SensorCard {
  isLost = false;

  #relay = null;
  #isAllowed = false;
  #wakeLock = null;

  constructor(courier) {
    this.courier = courier;
    for (const driver of SETUP.drivers) {
      const button = document.createElement("button");
      button.textContent = driver.title;
      button.onclick = () => this.#connect(driver);
      byId("drivers").append(button);
    }
    write("sensor-lost", `${say("Your sensor")}: ${say("No signal. Reconnecting…")}`);
    byId("disconnect").onclick = () => this.#relay?.stop();
    addEventListener("pagehide", () => this.#relay?.stop());
    // The browser lets go of the lock whenever the page is hidden.
    document.addEventListener("visibilitychange", () => this.#keepAwake());
  }

  get isBusy() {
    return Boolean(this.#relay);
  }

  allow(isAllowed) {
    this.#isAllowed = isAllowed;
    show("sensor", isAllowed && navigator.bluetooth);
    show("no-bluetooth", isAllowed && !navigator.bluetooth);
    if (!isAllowed) this.#relay?.stop();
  }

  async #connect(driver) {
    // Browsers give one error for a cancelled choice and for a radio that is off.
    const device = await chooseDevice(driver.recipe).catch(() => null);
    if (this.#relay || !this.#isAllowed) return;
    if (!device) {
      const hint = say("No sensor was chosen. Put it on, and switch Bluetooth on.");
      write("sensor-note", hint, "caution");
      return;
    }
    const name = device.name ?? driver.title;
    const tell = (text, tone) => write("sensor-note", `${name}: ${text}`, tone);
    this.#use(new SensorRelay(device, driver, this.courier));
    tell(say("Connecting…"));
    try {
      await this.#relay.run((isFlowing) => {
        if (isFlowing) tell(say("Connected. Keep this page on the screen."), "good");
        else tell(say("No signal. Reconnecting…"), "caution");
        this.#setLost(!isFlowing);
      });
      write("sensor-note", "");
    } catch {
      tell(say("It is not of this kind. Try another button."), "danger");
    }
    this.#use(null);
    this.#setLost(false);
  }

  // On a small screen this card is out of sight, so the top of the page says it too.
  #setLost(isLost) {
    if (isLost === this.isLost) return;
    this.isLost = isLost;
    this.courier.onChange();
  }

  #use(relay) {
    this.#relay = relay;
    show("drivers", !relay);
    show("disconnect", relay);
    this.#keepAwake();
  }

  #keepAwake() {
    this.#wakeLock?.then((lock) => lock?.release());
    const isWanted = this.#relay && !document.hidden;
    // A phone that is saving its battery may refuse.
    this.#wakeLock = isWanted ? navigator.wakeLock?.request("screen").catch(() => null) : null;
  }
}
