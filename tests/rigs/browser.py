"""Chromium as a wearer's phone: a touch screen, a microphone that plays a file, and Bluetooth."""

import os
import shutil
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.rigs import require
from tests.rigs.polar_h10 import PolarH10

SMALL, LARGE = {"width": 360, "height": 640}, {"width": 390, "height": 844}
_QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"

# The fake prompt is never shown and always agrees, so `seen` can stand in for the wearer's answer.
_WITNESS = """if (navigator.mediaDevices) {
window.seen = {tracks: [], wakeLocks: 0};
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wanted) => {
  if (seen.isBlocked) throw new DOMException("", "NotAllowedError");
  const stream = await open(wanted);
  seen.tracks.push(...stream.getTracks());
  return stream;
};
const query = navigator.permissions.query.bind(navigator.permissions);
navigator.permissions.query = async (name) => (seen.isUnasked ? {state: "prompt"} : query(name));
navigator.wakeLock.request = async () => (seen.wakeLocks++, {release: () => seen.wakeLocks--});
Object.defineProperty(navigator, "bluetooth", {value: undefined, configurable: true});
}"""
# As much of Web Bluetooth as the page needs. Like the real one, it drops subscriptions with the
# connection, and notifies in views of a larger buffer.
_BLUETOOTH = """(() => {
const radio = (window.radio = {asked: [], writes: [], subscribed: new Map()});
const device = Object.assign(new EventTarget(), {name: NAME});
const found = (isThere, thing) => {
  if (!device.gatt.connected) throw new DOMException("", "NetworkError");
  if (!isThere) throw new DOMException("", "NotFoundError");
  return thing;
};
const characteristic = (uuid) => Object.assign(new EventTarget(), {
  async startNotifications() { radio.subscribed.set(uuid, found(true, this)); },
  async writeValueWithResponse(bytes) { radio.writes.push(found(true, [uuid, [...bytes]])); },
});
device.gatt = {
  connected: false,
  async connect() { this.connected = true; },
  disconnect() {
    if (!this.connected) return;
    this.connected = false;
    radio.subscribed.clear();
    device.dispatchEvent(new Event("gattserverdisconnected"));
  },
  getPrimaryService: async (service) => found(service in SERVICES, {
    getCharacteristic: async (uuid) => found(uuid in SERVICES[service], characteristic(uuid)),
  }),
};
radio.gatt = device.gatt;
radio.exchange = (notifications) => {
  for (const [uuid, bytes] of notifications) {
    const target = radio.subscribed.get(uuid);
    if (target) target.value = new DataView(Uint8Array.from([0, ...bytes]).buffer, 1);
    target?.dispatchEvent(new Event("characteristicvaluechanged"));
  }
  return radio.writes.splice(0);
};
const requestDevice = async (wanted) => (radio.asked.push(wanted), device);
Object.defineProperty(navigator, "bluetooth", {value: {requestDevice}});
})();"""


@contextmanager
def chromium(microphone_wav):
    require("chromium")
    fakes = [
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-audio-capture={microphone_wav}",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*_QUIET.split(), *fakes]
        )
        yield browser
        browser.close()


class Handset:
    """One phone's storage, which its tabs share."""

    def __init__(self, browser):
        self.faults = []
        self.context = browser.new_context(
            viewport=SMALL,
            is_mobile=True,
            has_touch=True,
            ignore_https_errors=True,
            permissions=["microphone"],
        )
        self.context.add_init_script(_WITNESS)
        self.context.on("weberror", lambda error: self.faults.append(str(error.error)))
        self.context.on("console", self._note)

    def open(self, link):
        tab = Tab(self.context.new_page())
        tab.page.goto(link)
        return tab

    def bring_near(self, strap):
        services = repr(dict(strap.services))
        script = _BLUETOOTH.replace("NAME", repr(strap.name)).replace("SERVICES", services)
        self.context.add_init_script(script)

    def _note(self, message):
        """A breach of the page's policy is an error here too."""
        if message.type == "error" and "Failed to load resource" not in message.text:
            self.faults.append(message.text)


class Tab:
    def __init__(self, page):
        self.page, self.ask = page, page.evaluate
        self.devtools = page.context.new_cdp_session(page)
        page.on("dialog", lambda dialog: dialog.accept())

    def shows(self, text):
        return text in self.ask("document.body.innerText")

    def touch(self, selector, across=0.5):
        target = self.page.locator(selector)
        target.scroll_into_view_if_needed()
        box = target.bounding_box()
        point = {"x": box["x"] + across * box["width"], "y": box["y"] + box["height"] / 2}
        self._finger("touchStart", point)

    def lift(self):
        self._finger("touchEnd")

    def cancel_touch(self):
        self._finger("touchCancel")

    def microphone_is_open(self):
        return self.ask("seen.tracks.some((track) => track.readyState === 'live')")

    def warns_on_leaving(self):
        return self.ask("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")

    def photograph(self, name):
        if folder := os.environ.get("STRESSLAB_SCREENSHOTS"):
            for theme in ("dark", "light"):
                self.page.emulate_media(color_scheme=theme)
                self.page.screenshot(path=Path(folder, f"phone-{name}-{theme}.png"), full_page=True)

    def _finger(self, kind, *points):
        self.devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": list(points)})


class StrapByThePhone(PolarH10):
    """The emulated strap, which moves only when `exchange` is called."""

    def __init__(self, ecg_uv):
        super().__init__(ecg_uv)
        self._notifications, self._streams = [], {}

    def notify(self, uuid, data):
        self._notifications.append([uuid, list(data)])

    def every(self, key, period_s, send):
        self._streams[key] = time.monotonic(), period_s, send, 1

    def stop(self, key):
        self._streams.pop(key, None)

    def exchange(self, tab):
        for key, (started, period_s, send, count) in self._streams.items():
            if time.monotonic() >= started + count * period_s:
                send(count)
                self._streams[key] = started, period_s, send, count + 1
        due, self._notifications = self._notifications, []
        for uuid, data in tab.ask("(due) => radio.exchange(due)", due):
            self.written(uuid, bytes(data))

    def drop(self, tab):
        self._streams.clear()
        tab.ask("radio.gatt.disconnect()")
