// Starts a sensor by its driver's recipe, and passes its packets on unread.

const PACKAGE_S = 5;
const CONNECT_WITHIN_S = 30;
const COMMAND_WITHIN_S = 5;
const SILENT_FOR_S = 6; // a sensor can stay connected and send nothing; connecting afresh wakes it
const RECONNECT_AFTER_S = 1;

function within(seconds, promise) {
  const late = pause(seconds).then(() => Promise.reject(new DOMException("", "TimeoutError")));
  return Promise.race([promise, late]);
}

function chooseDevice({ name_prefix: namePrefix, service }) {
  const filter = namePrefix ? { namePrefix } : { services: [service] };
  return navigator.bluetooth.requestDevice({ filters: [filter], optionalServices: [service] });
}

class SensorRelay {
  #connection = null;
  #isStopped = false;

  // It keeps to this one device: another in reach is on someone else's chest.
  constructor(device, driver, courier) {
    Object.assign(this, { device, driver, courier });
  }

  // Until it is stopped. It throws only if the device lacks what the recipe names.
  async run(onFlowing) {
    let hasFlowed = false;
    while (!this.#isStopped) {
      this.#connection = new SensorConnection(this.device, this.driver, this.courier);
      try {
        await this.#connection.run(() => onFlowing((hasFlowed = true)));
      } catch (error) {
        if (error.name === "NotFoundError" && !hasFlowed) throw error;
      }
      if (this.#isStopped) return;
      onFlowing(false);
      await pause(RECONNECT_AFTER_S);
    }
  }

  stop() {
    this.#isStopped = true;
    this.#connection?.end();
  }
}

class SensorConnection {
  static #count = 0;

  #number = SensorConnection.#count++;
  #life = new AbortController();
  #packets = [];
  #control = null;
  #silence = null;

  constructor(device, driver, courier) {
    Object.assign(this, { device, driver, courier });
  }

  async run(onPacket) {
    const { signal } = this.#life;
    const ended = new Promise((resolve) => signal.addEventListener("abort", resolve));
    const packing = setInterval(() => this.#pack(), PACKAGE_S * 1000);
    whenHidden(() => this.#pack(), { signal }); // a hidden page may be ended without warning
    try {
      await within(CONNECT_WITHIN_S, Promise.race([this.device.gatt.connect(), ended]));
      if (signal.aborted) return;
      this.device.addEventListener("gattserverdisconnected", () => this.end(), { signal });
      await within(CONNECT_WITHIN_S, this.#start(onPacket));
      this.#expectMore();
      await ended;
    } finally {
      this.end();
      clearInterval(packing);
      clearTimeout(this.#silence);
      await this.#pack();
      // Some sensors would otherwise stream on until their battery is flat.
      if (this.device.gatt.connected && this.#control) {
        for (const command of this.driver.recipe.stop) await this.#command(command).catch(() => {});
      }
      this.device.gatt.disconnect();
    }
  }

  end() {
    this.#life.abort();
  }

  async #start(onPacket) {
    const { recipe } = this.driver;
    const service = await this.device.gatt.getPrimaryService(recipe.service);
    const data = await service.getCharacteristic(recipe.data);
    if (recipe.control) this.#control = await service.getCharacteristic(recipe.control);
    if (recipe.control_answers) await this.#control.startNotifications();
    const hear = ({ target }) => {
      this.#keep(target.value);
      onPacket();
    };
    data.addEventListener("characteristicvaluechanged", hear, { signal: this.#life.signal });
    await data.startNotifications();
    for (const command of recipe.start) await this.#command(command);
  }

  // A sensor that answers commands takes the next only once it has.
  async #command(bytes) {
    const answered =
      this.driver.recipe.control_answers &&
      new Promise((resolve) =>
        this.#control.addEventListener("characteristicvaluechanged", resolve, { once: true }),
      );
    const written = this.#control.writeValueWithResponse(Uint8Array.from(bytes));
    await within(COMMAND_WITHIN_S, Promise.all([written, answered]));
  }

  #keep(view) {
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    const timeS = Math.max(nowS(), this.#packets.at(-1)?.[0] ?? 0);
    this.#packets.push([timeS, btoa(String.fromCharCode(...bytes))]);
    if (this.#packets.length >= SETUP.mostPackets) this.#pack();
    this.#expectMore();
  }

  #expectMore() {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => this.end(), SILENT_FOR_S * 1000);
  }

  async #pack() {
    const packets = this.#packets.splice(0);
    const body = { driver: this.driver.name, connection: this.#number, packets };
    if (packets.length) await this.courier.post("packets", JSON.stringify(body));
  }
}
