// The button that is held to record.

const SHORTEST_MESSAGE_S = 0.5;
const METER_RANGE_DB = 60;

class VoiceCard {
  #take = null;
  #holder = null; // the pointer's id, or the key
  #saving = 0;
  #expectsPrompt = true;

  constructor(courier) {
    this.courier = courier;
    const button = byId("talk");
    button.onpointerdown = (event) => {
      if (event.button !== 0) return;
      button.setPointerCapture(event.pointerId);
      this.#press(event.pointerId);
    };
    button.onpointerup = button.onpointercancel = (event) => this.#lift(event.pointerId);
    button.onkeydown = (event) => {
      if (![" ", "Enter"].includes(event.key)) return;
      event.preventDefault();
      if (!event.repeat) this.#press(event.key);
    };
    button.onkeyup = (event) => this.#lift(event.key);
    button.onblur = () => typeof this.#holder === "string" && this.#finish();
    button.oncontextmenu = (event) => event.preventDefault();
    whenHidden(() => this.#finish());
    this.#draw("idle");
  }

  get isBusy() {
    return Boolean(this.#take || this.#saving);
  }

  allow(isAllowed) {
    show("voice", isAllowed);
    if (!isAllowed) this.#drop();
  }

  async #press(holder) {
    if (this.#take) return;
    const take = (this.#take = new Take());
    this.#holder = holder;
    this.#draw("opening");
    write("voice-note", "");
    try {
      const [wasGranted] = await Promise.all([isMicrophoneGranted(), take.open()]);
      const wasPrompted = !wasGranted && this.#expectsPrompt;
      this.#expectsPrompt = wasGranted; // some browsers never say that they have granted it
      if (wasPrompted) {
        // The finger has left to answer the browser, which does not always tell the page.
        if (take === this.#take) this.#drop();
        write("voice-note", say("The microphone is ready. Hold the button again."), "good");
        return;
      }
      const whileCurrent = (act) => (peak) => take === this.#take && act(peak);
      await take.record(
        whileCurrent((peak) => this.#hear(peak)),
        whileCurrent(() => this.#finish()),
      );
    } catch (error) {
      if (take === this.#take) this.#drop();
      else if (error.name !== "NotAllowedError") return; // it was closed while it opened
      const why =
        error.name === "NotAllowedError"
          ? say("The microphone is blocked. Allow it in the browser’s settings for this page.")
          : say("The microphone cannot be used just now. End any call, and try again.");
      write("voice-note", why, "danger");
    }
  }

  #lift(holder) {
    if (holder === this.#holder) this.#finish();
  }

  #hear(peak) {
    const level = Math.max(0, 1 + (20 * Math.log10(peak)) / METER_RANGE_DB);
    this.#draw("recording", Math.min(1, level));
    if (this.#take.lengthS >= SETUP.longestMessageS) {
      this.#finish(say("That is the longest a message can be. It is saved."));
    }
  }

  async #finish(saved = say("Message saved.")) {
    const take = this.#drop();
    if (!take) return;
    if (take.lengthS < SHORTEST_MESSAGE_S) {
      write("voice-note", say("Too short. Keep holding the button while you speak."), "caution");
      return;
    }
    this.#saving++;
    const isStored = await this.courier.post("voice", await take.file(), `?start_s=${take.startS}`);
    this.#saving--;
    this.courier.onChange();
    if (this.#take) return;
    if (isStored) write("voice-note", saved, "good");
    else write("voice-note", say("Not saved."), "danger");
  }

  #drop() {
    const take = this.#take;
    this.#take = this.#holder = null;
    take?.close();
    this.#draw("idle");
    return take;
  }

  #draw(state, level = 0) {
    const [heading, label] = {
      idle: [say("Voice message"), say("Hold to record")],
      opening: [say("Not recording yet"), say("Keep holding")],
      recording: [say("Recording: speak now"), say("Let go to send")],
    }[state];
    const seconds = Math.floor(this.#take?.lengthS ?? 0);
    const elapsed = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    byId("voice").dataset.state = state;
    byId("level").style.setProperty("--level", level);
    write("voice-state", heading);
    write("talk-label", label);
    write("elapsed", state === "recording" ? elapsed : "");
  }
}
