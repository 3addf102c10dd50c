// Takes packages to the link, oldest first. Tabs need no lock: each sends only the oldest, under
// the name and number that it was stored with, and the link saves a repeat once.

const GREET_EVERY_S = 5;
const RETRY_EVERY_S = 2;
const ANSWER_WITHIN_S = 12;
const SLOWEST_BYTES_PER_S = 20_000;
const CLOCK_SET_S = 1;

function newSenderName() {
  const parts = crypto.getRandomValues(new Uint32Array(3));
  return ["phone", ...Array.from(parts, (part) => part.toString(36))].join("-");
}

// It moves when the phone's clock is set, and on some phones in sleep.
function clockShiftS() {
  return nowS() - performance.now() / 1000;
}

class Courier {
  reach = "unknown"; // then "in", "out" or "revoked"
  standing = null; // the link's latest word on permissions and the baseline
  tally = { waiting: 0, refused: 0, why: "", leftovers: 0 };
  lostOne = false;
  deletedOne = false;

  #token = new URLSearchParams(location.search).get("token");
  #sender = newSenderName();
  #shiftS = clockShiftS();
  #number = 0;
  #landed = new Set(); // senders whose clock the link has fixed
  #isSending = false;
  #hasMore = false;
  #wake = () => {};

  constructor(shelves, onChange) {
    this.shelves = shelves;
    this.onChange = onChange;
  }

  async run() {
    for (;;) {
      const woken = new Promise((resolve) => (this.#wake = resolve));
      await this.recount();
      if (await this.#greet(this.#currentSender())) this.#sendAll();
      await Promise.race([woken, pause(this.reach === "out" ? RETRY_EVERY_S : GREET_EVERY_S)]);
    }
  }

  greetNow() {
    this.#wake();
  }

  // Whether it is safe on the phone.
  async post(kind, body, query = "") {
    const parcel = { sender: this.#currentSender(), number: this.#number++, kind, body, query };
    const isStored = await this.shelves.add(parcel).then(() => true, () => false);
    this.lostOne ||= !isStored;
    await this.recount();
    if (this.reach === "in") this.#sendAll();
    return isStored;
  }

  async recount() {
    // Shelves that cannot be read cannot be written either, and `post` says that.
    this.tally = await this.shelves.tally().catch(() => this.tally);
    this.onChange();
  }

  // The link fixes an offset for each name, so a clock that has been set needs a new one.
  #currentSender() {
    if (Math.abs(clockShiftS() - this.#shiftS) > CLOCK_SET_S) {
      this.#shiftS = clockShiftS();
      this.#sender = newSenderName();
    }
    return this.#sender;
  }

  async #sendAll() {
    this.#hasMore = true;
    if (this.#isSending) return;
    this.#isSending = true;
    try {
      while (this.#hasMore) {
        this.#hasMore = false;
        const parcel = await this.shelves.oldest();
        if (!parcel) continue;
        this.#hasMore = await this.#send(parcel);
        await this.recount();
      }
    } catch (error) {
      console.error(error); // the package is still on its shelf, and the next greeting tries again
    } finally {
      this.#isSending = false;
    }
  }

  // Whether it has left the queue.
  async #send(parcel) {
    const { sender, number, kind, query, body } = parcel;
    // The quickest call so far sets a sender's clock, and a long upload is not quick.
    if (!this.#landed.has(sender) && !(await this.#greet(sender))) return false;
    const { status, answer } = await this.#call("PUT", `${sender}/${number}/${kind}${query}`, body);
    if (status === 200 || status === 201) {
      this.#landed.add(sender);
      await this.shelves.remove(parcel);
    } else if (status === 403) {
      await this.shelves.remove(parcel);
      this.deletedOne = true;
      this.greetNow();
    } else if (status >= 400 && status < 500 && ![401, 408, 429].includes(status)) {
      await this.shelves.setAside(parcel, answer.error);
    } else {
      return false;
    }
    return true;
  }

  async #greet(sender) {
    return (await this.#call("GET", sender)).status === 200;
  }

  async #call(method, path, body) {
    const bytes = body?.byteLength ?? body?.length ?? 0;
    const giveUp = new AbortController();
    const withinS = ANSWER_WITHIN_S + bytes / SLOWEST_BYTES_PER_S;
    const timer = setTimeout(() => giveUp.abort(), withinS * 1000);
    let status = 0;
    let answer = {};
    try {
      const response = await fetch(`/v1/${encodeURIComponent(SETUP.code)}/${path}`, {
        method,
        body,
        signal: giveUp.signal,
        headers: { Authorization: `Bearer ${this.#token}`, "Sent-At": String(nowS()) },
      });
      answer = await response.json();
      status = response.status;
    } catch {
      // No answer, or one that is not the link's.
    }
    clearTimeout(timer);
    if (answer.permissions) this.standing = answer;
    this.reach = status === 401 ? "revoked" : status === 0 || status >= 500 ? "out" : "in";
    this.onChange();
    return { status, answer };
  }
}
