// Packages on the phone's own disk. Each lies on the shelf of one wearer in one watch.

class Shelves {
  #waiting = `${SETUP.team} ${SETUP.code} waiting`;
  #refused = `${SETUP.team} ${SETUP.code} refused`;
  #opening = null;

  add(parcel) {
    return this.#change((store) => store.add({ ...parcel, shelf: this.#waiting }));
  }

  remove(parcel) {
    return this.#change((store) => store.delete(parcel.id));
  }

  setAside(parcel, why) {
    return this.#change((store) => store.put({ ...parcel, why, shelf: this.#refused }));
  }

  async oldest() {
    return (await this.#read((shelves) => shelves.get(this.#waiting))).result;
  }

  async tally() {
    const [all, waiting, refused, lastRefused] = await this.#read((shelves) => [
      shelves.count(),
      shelves.count(this.#waiting),
      shelves.count(this.#refused),
      shelves.openCursor(this.#refused, "prev"),
    ]);
    return {
      waiting: waiting.result,
      refused: refused.result,
      why: lastRefused.result?.value.why ?? "",
      leftovers: all.result - waiting.result - refused.result,
    };
  }

  deleteRefused() {
    return this.#empty((shelf) => shelf === this.#refused);
  }

  deleteLeftovers() {
    return this.#empty((shelf) => shelf !== this.#waiting && shelf !== this.#refused);
  }

  #empty(isMeant) {
    return this.#change((store) => {
      store.index("shelf").openKeyCursor().onsuccess = ({ target: { result: cursor } }) => {
        if (cursor && isMeant(cursor.key)) store.delete(cursor.primaryKey);
        cursor?.continue();
      };
    });
  }

  #read(ask) {
    return this.#transact("readonly", (store) => ask(store.index("shelf")));
  }

  #change(act) {
    return this.#transact("readwrite", act);
  }

  // It waits for the commit: a full disk fails there, after the request itself has succeeded.
  async #transact(mode, act) {
    try {
      const database = await (this.#opening ??= this.#open());
      return await new Promise((resolve, reject) => {
        const transaction = database.transaction("packages", mode, { durability: "strict" });
        const requests = act(transaction.objectStore("packages"));
        transaction.oncomplete = () => resolve(requests);
        transaction.onabort = () => reject(transaction.error);
      });
    } catch (error) {
      this.#opening = null; // a browser may close the database of a page in the background
      throw error;
    }
  }

  #open() {
    return new Promise((resolve, reject) => {
      const request = indexedDB.open("stresslab", 1);
      request.onupgradeneeded = () =>
        request.result
          .createObjectStore("packages", { keyPath: "id", autoIncrement: true })
          .createIndex("shelf", "shelf");
      request.onsuccess = () => {
        request.result.onclose = () => (this.#opening = null);
        resolve(request.result);
      };
      request.onerror = () => reject(request.error);
    });
  }
}
