// The stress scale. Nothing is chosen beforehand, as a starting mark would pull answers towards it.

const THUMB_PX = 40;

class RatingCard {
  #stress = null;

  constructor(courier) {
    this.courier = courier;
    ["question", "low", "high"].forEach((id, index) => write(id, SETUP.scale[index]));
    // The slider itself serves only keys and screen readers: on an iPhone it ignores a tap on its
    // track, and everywhere one on the middle, where its hidden thumb lies.
    const [line, slider] = [byId("line"), byId("stress")];
    let before = null;
    line.onpointerdown = (event) => {
      before = this.#stress;
      line.setPointerCapture(event.pointerId);
      this.#pointAt(event);
    };
    line.onpointermove = (event) => line.hasPointerCapture(event.pointerId) && this.#pointAt(event);
    line.onpointercancel = () => this.#choose(before); // it was a scroll
    slider.oninput = () => this.#choose(slider.valueAsNumber);
    byId("rate").onclick = () => this.#send();
    this.#choose(null);
  }

  #pointAt({ clientX }) {
    const { left, width } = byId("line").getBoundingClientRect();
    const share = (clientX - left - THUMB_PX / 2) / (width - THUMB_PX);
    this.#choose(Math.round(100 * Math.max(0, Math.min(1, share))));
  }

  #choose(stress) {
    const [slider, isUnset, hint] = [byId("stress"), stress === null, say("Touch the line.")];
    this.#stress = stress;
    slider.value = stress ?? 50;
    slider.classList.toggle("unset", isUnset);
    slider.setAttribute("aria-valuetext", stress ?? hint);
    byId("rate").disabled = isUnset;
    write("chosen", String(stress ?? ""));
    write("rating-note", isUnset ? hint : "");
  }

  async #send() {
    const stress = this.#stress;
    this.#choose(null);
    if (await this.courier.post("rating", JSON.stringify({ stress, time_s: nowS() }))) {
      write("rating-note", say("Rating saved."), "good");
    } else {
      this.#choose(stress);
      write("rating-note", say("Not saved."), "danger");
    }
  }
}
