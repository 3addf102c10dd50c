"""As much of BlueZ as bleak needs, on a private D-Bus, with emulated devices in reach."""

import asyncio
import itertools
import subprocess
import threading
import time
from types import MappingProxyType

from tests.rigs import require

_ADAPTER = "/org/bluez/hci0"
_BUS_CONFIG = """<busconfig><listen>unix:path={}</listen><auth>EXTERNAL</auth>
<policy context="default"><allow own="*"/><allow send_destination="*"/>
<allow receive_sender="*"/></policy></busconfig>"""
_SIGNATURES = {
    **dict.fromkeys(("Address", "AddressType", "Name", "Alias", "UUID"), "s"),
    **dict.fromkeys(("Adapter", "Device", "Service"), "o"),
    **dict.fromkeys(("Roles", "UUIDs", "Flags"), "as"),
    **{"RSSI": "n", "MTU": "q", "Value": "ay"},
}


def standard(number):
    return f"0000{number}-0000-1000-8000-00805f9b34fb"


BATTERY = standard("180f"), {standard("2a19"): ["read"]}


class Peripheral:
    """An emulated device. Its methods run on the radio's own event loop."""

    name = "Device"
    advertises = ()
    services = ()  # pairs of a service's UUID and its characteristics' {UUID: flags}
    in_reach = True
    stalled = False
    rssi = -50
    battery_percent = 85
    tasks = MappingProxyType({})

    def notify(self, uuid, data):
        """The radio fills this in."""

    def written(self, uuid, data):
        pass

    def read(self, uuid):
        return bytes([self.battery_percent])

    def every(self, key, period_s, send):
        """Until `stop(key)` or a disconnection, call `send` with 1, 2, 3... at this pace."""

        async def pace():
            started = time.monotonic()
            for count in itertools.count(1):
                await asyncio.sleep(started + count * period_s - time.monotonic())
                if not self.stalled:
                    send(count)

        self.stop(key)
        self.tasks = {**self.tasks, key: asyncio.create_task(pace())}

    def stop(self, key):
        if key in self.tasks:
            self.tasks[key].cancel()

    def subscribed(self, uuid):
        pass

    def disconnected(self):
        for key in self.tasks:
            self.stop(key)


class Radio:
    def __init__(self, folder):
        require("dbus-daemon")
        socket = folder / "bus"
        (folder / "bus.conf").write_text(_BUS_CONFIG.format(socket))
        options = f"--config-file={folder}/bus.conf", "--nofork", "--nopidfile", "--print-address"
        self._daemon = subprocess.Popen(
            ["dbus-daemon", *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        with self._daemon.stdout as said:  # its socket is there a moment before it takes calls
            assert said.readline(), "the bus did not start"
        self.environment = {
            f"DBUS_{bus}_BUS_ADDRESS": f"unix:path={socket}" for bus in ("SYSTEM", "SESSION")
        }
        self._objects, self._devices, self._scans = {}, {}, {}
        self.refusal = (
            None,
        )  # a call's name, and the name and text of the error to answer it with
        self.inhibited = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._serve(), self._loop).result(10)

    def add(self, device):
        path = f"{_ADAPTER}/dev_AA_BB_CC_DD_EE_{len(self._devices) + 1:02}"
        device.notify = lambda uuid, data: self._notify(path, uuid, data)
        self._devices = self._devices | {path: device}
        return device

    def drop(self, device):
        path = next(path for path, known in self._devices.items() if known is device)
        self._loop.call_soon_threadsafe(self._disconnect, path)

    def set_powered(self, powered):
        self._loop.call_soon_threadsafe(lambda: self._change(_ADAPTER, Powered=powered))

    def close(self):
        asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result(10)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._daemon.terminate()
        self._daemon.wait()

    async def _serve(self):
        import dbus_fast.aio

        self._dbus = dbus_fast
        address = self.environment["DBUS_SYSTEM_BUS_ADDRESS"]
        self._bus = await dbus_fast.aio.MessageBus(bus_address=address).connect()
        self._bus.add_message_handler(self._handle)
        self._add(
            _ADAPTER, "Adapter1", Address="00:00:00:00:00:01", Powered=True, Roles=["central"]
        )
        for name in ("org.bluez", "org.freedesktop.ScreenSaver"):
            await self._bus.request_name(name)

    async def _shut_down(self):
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._bus.disconnect()
        await self._bus.wait_for_disconnect()

    def _variants(self, values):
        return {k: self._dbus.Variant(_SIGNATURES.get(k, "b"), v) for k, v in values.items()}

    def _signal(self, path, interface, member, signature, *body):
        name = f"org.freedesktop.DBus.{interface}"
        self._bus.send(self._dbus.Message.new_signal(path, name, member, signature, list(body)))

    def _add(self, path, interface, **values):
        if path not in self._objects:
            added = self._objects[path] = {f"org.bluez.{interface}": self._variants(values)}
            self._signal("/", "ObjectManager", "InterfacesAdded", "oa{sa{sv}}", path, added)

    def _change(self, path, **values):
        ((interface, properties),) = self._objects[path].items()
        changed = self._variants(values)
        properties.update(changed)
        self._signal(path, "Properties", "PropertiesChanged", "sa{sv}as", interface, changed, [])

    def _get(self, path, name):
        (properties,) = self._objects[path].values()
        return properties[name].value

    def _characteristics(self, device_path):
        return [p for p in self._objects if p.startswith(device_path) and "/char" in p]

    def _notify(self, device_path, uuid, data):
        for path in self._characteristics(device_path):
            if self._get(path, "UUID") == uuid and self._get(path, "Notifying"):
                self._change(path, Value=bytes(data))

    async def _advertise(self):
        for beat in range(10**6):
            await asyncio.sleep(0.05)
            for path, device in self._devices.items():
                if device.in_reach:
                    self._add(
                        path,
                        "Device1",
                        Address=path.split("dev_")[1].replace("_", ":"),
                        AddressType="random",
                        Adapter=_ADAPTER,
                        UUIDs=list(device.advertises),
                        **dict.fromkeys(("Name", "Alias"), device.name),
                        **dict.fromkeys(("Paired", "Connected", "ServicesResolved"), False),
                    )
                    self._change(path, RSSI=device.rssi - beat % 2)

    def _connect(self, path):
        self._change(path, Connected=True)
        for s, (service_uuid, characteristics) in enumerate(self._devices[path].services, start=1):
            service = f"{path}/service{16 * s:04x}"
            self._add(service, "GattService1", UUID=service_uuid, Device=path, Primary=True)
            for c, (uuid, flags) in enumerate(characteristics.items(), start=1):
                facts = {"Flags": flags, "Value": b"", "Notifying": False, "MTU": 232}
                at = f"{service}/char{16 * s + c:04x}"
                self._add(at, "GattCharacteristic1", UUID=uuid, Service=service, **facts)
        self._change(path, ServicesResolved=True)

    def _disconnect(self, path):
        self._devices[path].disconnected()
        for characteristic in self._characteristics(path):
            self._change(characteristic, Notifying=False)
        self._change(path, ServicesResolved=False)
        self._change(path, Connected=False)

    def _handle(self, call):
        if call.message_type != self._dbus.MessageType.METHOD_CALL:
            return None
        path, answer = call.path, ()
        device = self._devices.get(path.split("/service")[0])
        match call.member:
            case member if member == self.refusal[0]:
                return self._dbus.Message.new_error(call, *self.refusal[1:])
            case "GetManagedObjects":
                answer = "a{oa{sa{sv}}}", [self._objects]
            case "StartDiscovery" if call.sender not in self._scans:
                self._scans[call.sender] = asyncio.create_task(self._advertise())
            case "StopDiscovery" if call.sender in self._scans:
                self._scans.pop(call.sender).cancel()
            case "Inhibit":  # the desktop's way of being asked to stay awake
                self.inhibited = True
                answer = "u", [1]
            case "Connect":
                self._connect(path)
            case "Disconnect":
                self._disconnect(path)
            case "StartNotify":
                self._change(path, Notifying=True)
                self._loop.call_soon(device.subscribed, self._get(path, "UUID"))
            case "StopNotify":
                self._change(path, Notifying=False)
            case "ReadValue":
                value = device.read(self._get(path, "UUID"))
                self._change(path, Value=value)  # BlueZ reports a read as a change too
                answer = "ay", [value]
            case "WriteValue":
                self._loop.call_soon(device.written, self._get(path, "UUID"), bytes(call.body[0]))
        return self._dbus.Message.new_method_return(call, *answer)
