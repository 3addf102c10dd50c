import itertools
import re

import numpy as np
import pytest
import soundfile
from scipy.signal import correlate

from acquisition.sensors.heart_rate import MEASUREMENT, SERVICE
from acquisition.sensors.polar_h10 import PolarH10
from protocol.catalogue import SHIPPED, read_language, shipped_texts
from protocol.definition import load_protocol, protocol_files
from study.folder import Study
from study.session.linked import LinkedSession
from tests.rigs.bluez import Peripheral
from tests.rigs.browser import LARGE, SMALL, Handset, StrapByThePhone, chromium
from tests.sessions import consenting
from tests.teams import watching
from workflows.field.link.page import SOURCES
from workflows.field.link.unpacking import phone_drivers
from workflows.protocols.phrasebook import add_language, phrases_of
from workflows.readiness import checked_language

CODES = (f"P{number:02}" for number in itertools.count(1))


@pytest.fixture(scope="module", autouse=True)
def _own_folders(tmp_path_factory):
    """In place of each test's own, since they share a watch."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for kind in ("CONFIG", "DATA", "STATE"):
            patch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
        for bus in ("SYSTEM", "SESSION"):
            patch.setenv(f"DBUS_{bus}_BUS_ADDRESS", f"unix:path={home}/no-bus")
        yield


@pytest.fixture(scope="module")
def speech(shared):
    return soundfile.read(shared / "data/voice-arousal/audio/03a01Nc.flac")


@pytest.fixture(scope="module")
def browser(speech, tmp_path_factory):
    soundfile.write(path := tmp_path_factory.mktemp("microphone") / "speech.wav", *speech)
    with chromium(path) as browser:
        yield browser


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    study = Study.open_or_create(tmp_path_factory.mktemp("field") / "Pilot study")
    with watching(study, real_time=True) as team:
        yield team


@pytest.fixture
def handset(team, browser):
    handset = Handset(browser)
    yield handset
    handset.context.close()
    assert handset.faults == []


class Visit:
    """A wearer with their page open."""

    def __init__(self, team, handset, phone=None, **person):
        self.team = team
        self.phone = phone or team.add(consenting(next(CODES), **person))[0]
        self.tab = handset.open(team.watch.invitation(self.phone.wearer))
        team.until(lambda: self.tab.page.locator("#reach[data-tone=good]").count())

    def sees(self, text):
        self.team.until(lambda: self.tab.shows(text))

    def hears_anew(self):
        self.tab.ask("dispatchEvent(new Event('online'))")

    def rate(self, across):
        self.tab.touch("#line", across)
        self.tab.lift()
        self.tab.page.tap("#rate")

    def speak(self, elapsed="0:01"):
        self.tab.touch("#talk")
        self.speaks_until(elapsed)

    def speaks_until(self, elapsed):
        self.team.until(lambda: self.tab.page.text_content("#elapsed") >= elapsed)

    def agree_to(self, *permissions):
        study = self.team.study
        person = study.participant(self.phone.wearer.code)
        study.save_participant(person.consenting("1", permissions))
        self.team.until(lambda: self.saved(lambda s: s.permissions()) == set(permissions))

    def saved(self, read):
        with LinkedSession(self.phone.path) as session:
            return read(session)

    def kinds(self):
        return [package.kind for package in self.saved(LinkedSession.packages)]

    def ratings(self):
        return [e.details["value"] for e in self.saved(lambda s: s.events_of("rating"))]

    def signal(self, channel):
        def read(session):
            (name,) = (name for name, s in session.streams().items() if s.channel == channel)
            return session.read(name)

        return self.saved(read)


def likeness(sound, piece):
    """Where the piece fits best, as the correlation there and the gain."""
    products = correlate(sound, piece, "valid")
    energies = correlate(sound**2, np.ones(len(piece)), "valid") + 1e-6
    best = np.argmax(fits := products / np.sqrt(energies * (piece @ piece)))
    return fits[best], products[best] / (piece @ piece)


def test_a_held_message_is_that_speech_at_that_time(team, handset, speech):
    visit = Visit(team, handset)
    tab, wearer = visit.tab, visit.phone.wearer
    assert tab.shows(wearer.code)
    assert tab.shows("count slowly to twenty")
    assert tab.shows("cannot connect to a sensor")
    pressed_s = wearer.now_s
    visit.speak("0:00")
    heard_s = wearer.now_s
    settings = tab.ask("seen.tracks[0].getSettings()")
    assert not any(settings[k] for k in ("echoCancellation", "noiseSuppression", "autoGainControl"))
    visit.speaks_until("0:03")
    tab.photograph("recording")
    tab.lift()
    team.until(lambda: visit.kinds() == ["voice"])
    assert not tab.microphone_is_open()

    audio = visit.signal("audio")
    assert pressed_s - 0.1 < audio.times_s[0] < heard_s + 0.5
    assert 2.99 < len(audio) / audio.stream.rate_hz < wearer.now_s - pressed_s
    # In pieces, since a busy computer drops some of the fake microphone's blocks.
    pieces = speech[0][3200:22400].reshape(-1, 1600)
    fit, gain = np.median([likeness(audio.values, piece) for piece in pieces], axis=0)
    assert fit > 0.95
    assert gain == pytest.approx(1, abs=0.1)
    assert visit.saved(lambda session: session.steps())[0].baseline == "speaking"


def test_every_way_that_a_message_ends(team, handset):
    visit = Visit(team, handset)
    tab = visit.tab
    tab.ask("seen.isBlocked = true")
    tab.touch("#talk")
    visit.sees("The microphone is blocked")
    tab.lift()
    tab.ask("seen.isBlocked = false")

    tab.ask("seen.isUnasked = true")
    tab.touch("#talk")  # the page is never told that this finger has left for the prompt
    visit.sees("The microphone is ready")
    assert not tab.microphone_is_open()
    tab.lift()

    tab.ask(
        "for (const k of ['keydown', 'keyup']) talk.dispatchEvent(new KeyboardEvent(k, {key: ' '}))"
    )
    visit.sees("Too short")
    team.until(lambda: tab.ask("seen.tracks.length") == 2)
    assert not tab.microphone_is_open()
    assert visit.kinds() == []

    visit.speak()
    tab.cancel_touch()
    visit.sees("Message saved")
    tab.page.focus("#talk")
    tab.page.keyboard.down("Space")
    visit.speaks_until("0:01")
    tab.ask("dispatchEvent(new Event('pagehide'))")
    visit.sees("Message saved")
    tab.page.keyboard.up("Space")

    assert tab.ask("SETUP.longestMessageS") == 120
    tab.ask("SETUP.longestMessageS = 0.6")
    tab.page.hover("#talk")
    tab.page.mouse.down()
    visit.sees("the longest a message can be")
    assert not tab.microphone_is_open()
    team.until(lambda: visit.kinds() == ["voice"] * 3)


def test_a_rating_needs_a_choice_and_then_a_confirmation(team, handset):
    visit = Visit(team, handset)
    page = visit.tab.page
    assert visit.tab.shows("How stressed did you feel just now?")
    assert page.is_disabled("#rate")
    before_s = visit.phone.wearer.now_s
    visit.rate(0.5)
    visit.sees("Rating saved")
    assert page.is_disabled("#rate")
    page.press("#stress", "End")
    page.press("#stress", "ArrowLeft")
    page.press("#rate", "Enter")
    team.until(lambda: visit.ratings() == [50, 99])
    rated_s = visit.saved(lambda session: session.events_of("rating"))[0].time_s
    assert before_s - 0.1 < rated_s < visit.phone.wearer.now_s

    visit.tab.ask(
        "() => { IDBObjectStore.prototype.add = function () { this.transaction.abort() } }"
    )
    visit.rate(0.01)
    visit.sees("could not store something")
    assert visit.tab.shows("Not saved")
    assert page.text_content("#chosen") == "0"


def test_what_is_made_out_of_reach_lands_once_in_order_and_only_for_its_wearer(team, handset):
    visit = Visit(team, handset)
    second_tab = Visit(team, handset, visit.phone)
    settings = team.watch.link
    team.watch.turn_link_off()
    try:
        visit.rate(0.01)
        visit.sees("Out of reach")
        visit.speak()
        visit.tab.lift()
        visit.sees("Waiting to be sent: 2")
        lifted_s = visit.phone.wearer.now_s
        second_tab.rate(0.99)
        second_tab.sees("Waiting to be sent: 3")
        assert second_tab.tab.warns_on_leaving()
        second_tab.tab.photograph("away")
        visit.tab.page.close()
    finally:
        team.watch.turn_link_on(settings)
        team.watch.invitation(visit.phone.wearer, anew=True)
    second_tab.sees("This link no longer works")
    second_tab.tab.photograph("revoked")

    other = Visit(team, handset)
    other.sees("Left from another watch or wearer: 3")
    other.rate(0.5)
    team.until(lambda: other.kinds() == ["rating"])
    assert (other.ratings(), visit.kinds()) == ([50], [])

    # The first tab is never answered, so the second sends what has landed already.
    unanswered = []
    other.tab.page.route("**/rating", lambda route: unanswered.append(route.fetch()))
    other.tab.page.goto(team.watch.invitation(visit.phone.wearer))
    team.until(lambda: other.tab.shows("Waiting to be sent: 3") and unanswered)
    assert visit.kinds() == ["rating"]
    again = Visit(team, handset, visit.phone)
    again.sees("Nothing waiting")
    assert (visit.kinds(), visit.ratings()) == (["rating", "voice", "rating"], [0, 100])
    assert visit.signal("audio").times_s[-1] < lifted_s + 0.5
    assert not again.tab.warns_on_leaving()


def test_a_refused_package_holds_up_no_other_and_another_watch_s_is_never_sent(team, handset):
    visit = Visit(team, handset)
    tab = visit.tab
    shelve = """([team, body]) => {
      SETUP.team = team;
      return new Shelves().add({sender: "old", number: 0, kind: "rating", query: "", body});
    }"""
    tab.ask(shelve, ["earlier", '{"stress": 7}'])
    visit.rate(0.01)
    team.until(lambda: visit.ratings() == [0])
    for set_by_s, share in ((3600, 0.5), (-7200, 0.99)):
        tab.ask("s => { const now = Date.now; Date.now = () => now() + 1000 * s }", set_by_s)
        visit.rate(share)
        team.until(lambda share=share: visit.ratings()[-1] >= 100 * share)
    assert visit.ratings() == [0, 50, 100]
    tab.ask(shelve, [team.watch.team, '{"stress": 700}'])
    visit.hears_anew()
    visit.sees("Not accepted: 1")
    tab.photograph("refused")
    tab.page.tap("#delete-leftovers")
    team.until(lambda: not tab.shows("Left from another watch"))
    assert tab.shows("Not accepted: 1")
    tab.page.tap("#delete-refused")
    team.until(lambda: not tab.shows("Not accepted"))


def test_a_message_is_deleted_if_consent_went_while_it_waited(team, handset):
    visit = Visit(team, handset)
    handset.context.set_offline(True)
    visit.speak()
    visit.tab.lift()
    visit.sees("Waiting to be sent: 1")
    visit.agree_to("physiology")
    handset.context.set_offline(False)
    visit.sees("not agreed to share was deleted")
    assert visit.tab.shows("Nothing waiting")
    assert not visit.tab.shows("Hold to record")
    assert not visit.tab.shows("count slowly")
    assert visit.kinds() == []


def test_a_strap_s_packets_are_decoded_by_its_driver_until_consent_goes(team, handset):
    strap = StrapByThePhone(np.random.default_rng(1).integers(-2000, 2000, 10_000))
    handset.bring_near(strap)
    visit = Visit(team, handset)
    tab, recipe = visit.tab, PolarH10.recipe

    def streams_until(condition):
        team.until(lambda: strap.exchange(tab) or condition())

    tab.page.get_by_role("button", name="Movesense").tap()
    visit.sees("It is not of this kind")
    tab.page.get_by_role("button", name="Polar H10").tap()
    streams_until(lambda: visit.kinds() == ["packets"])
    assert tab.shows(f"{strap.name}: Connected")
    assert tab.ask("seen.wakeLocks") == 1
    tab.photograph("sensor")

    strap.drop(tab)
    visit.sees("Your sensor: No signal")
    before_drop = len(strap.sent_uv)
    streams_until(lambda: len(strap.sent_uv) > before_drop)
    tab.page.tap("#disconnect")
    sent_uv = list(strap.sent_uv)
    streams_until(lambda: not tab.ask("radio.gatt.connected"))
    visit.sees("Nothing waiting")
    assert strap.commands == [*recipe.start, *recipe.start, *recipe.stop]
    assert (visit.signal("ecg").values * 1000).round().tolist() == sent_uv
    assert visit.signal("acc").values.mean(axis=0) == pytest.approx([-0.98, 0.02, 0.19], abs=0.01)
    asked = {"filters": [{"namePrefix": "Polar H10"}], "optionalServices": [recipe.service]}
    assert tab.ask("radio.asked")[1:] == [asked]

    tab.page.get_by_role("button", name="Polar H10").tap()
    streams_until(lambda: tab.shows("Connected"))
    visit.agree_to("voice")
    visit.hears_anew()
    streams_until(lambda: not tab.ask("radio.gatt.connected"))
    assert strap.commands[-2:] == list(recipe.stop)
    assert not tab.shows("Your sensor")
    assert tab.ask("seen.wakeLocks") == 0


def test_a_strap_that_takes_no_commands_is_found_by_its_service(team, handset):
    strap = Peripheral()
    strap.services = ((SERVICE, {MEASUREMENT: ["notify"]}),)
    handset.bring_near(strap)
    visit = Visit(team, handset)
    visit.tab.page.get_by_role("button", name="heart-rate strap").tap()
    team.until(lambda: visit.tab.ask("radio.subscribed.size"))
    assert visit.tab.ask("radio.asked")[0]["filters"] == [{"services": [SERVICE]}]
    one_beat = [0x10, 80, *(768).to_bytes(2, "little")]
    visit.tab.ask("(due) => radio.exchange(due)", [[MEASUREMENT, one_beat]])
    visit.tab.page.tap("#disconnect")
    team.until(lambda: visit.kinds() == ["packets"])
    assert visit.signal("rr").values.tolist() == [750]


@pytest.mark.parametrize("code", ["en", "es", "it", "de"])
def test_it_fits_a_phone_in_every_language(team, handset, code):
    handset.bring_near(StrapByThePhone([0]))
    tab = Visit(team, handset, language=code).tab
    words = {} if code == "en" else read_language(SHIPPED / f"{code}.toml").phone
    assert tab.shows(words.get("Hold to record", "Hold to record"))
    assert [text for text in words if tab.shows(text)] == []
    assert tab.shows("How stressed") == (code == "en")
    for size in (LARGE, SMALL):
        tab.page.set_viewport_size(size)
        assert tab.ask("document.documentElement.scrollWidth") == size["width"]
    boxes = [button.bounding_box() for button in tab.page.locator("button:visible").all()]
    assert min(box["height"] for box in boxes) >= 56
    assert boxes[0]["y"] + boxes[0]["height"] < SMALL["height"]
    tab.photograph(code)


def test_a_lab_s_own_words_stay_text_and_the_rest_is_english(team, handset):
    own = "</script><img src=x onerror=alert(1)> $code"
    team.study.languages_folder.mkdir(exist_ok=True)
    (team.study.languages_folder / "xx.toml").write_text(f'phone."Hold to record" = "{own}"')
    tab = Visit(team, handset, language="xx").tab
    assert tab.shows(own)
    assert tab.shows("Voice message")


def test_every_word_of_the_page_is_in_every_shipped_language():
    sources = "".join(path.read_text("utf-8") for path in SOURCES.iterdir())
    said = {*re.findall(r'say\(\s*"([^"]+)"', sources), *re.findall("data-say>([^<]+)", sources)}
    said |= {sensor.title for sensor in phone_drivers().values() if sensor.title[0].islower()}
    for path in SHIPPED.glob("*.toml"):
        assert set(read_language(path).phone) == said


def test_the_phone_s_words_can_be_translated_but_no_lab_session_waits_for_them(study):
    short = load_protocol(protocol_files(study.protocols_folder)["short"])
    phrases = phrases_of(study, short, add_language(study, "fr", "Français"))
    optional = [phrase.text for phrase in phrases if phrase.table == "phone" and not phrase.needed]
    assert optional == list(shipped_texts().phone)
    without = (SHIPPED / "it.toml").read_text("utf-8").partition("[phone]")[0]
    (study.languages_folder / "fr.toml").write_text(without, "utf-8")
    assert checked_language(study, short, "fr")("red") == "rosso"
