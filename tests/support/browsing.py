"""Drive the review page as a reader does."""

import shutil
import time
from contextlib import contextmanager

import pytest

from bnspkid import Show

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

PROGRAMS = {"chromium": "chromium", "firefox": "firefox-esr"}
PATIENCE = 30  # seconds


@contextmanager
def launched(name, downloads):
    """Open a tab in Debian's build of a browser. Its Firefox is driven through WebDriver BiDi."""
    if not (path := shutil.which(PROGRAMS[name])):
        pytest.skip(f"needs {PROGRAMS[name]} on PATH")
    with playwright.sync_playwright() as driver:
        expect.set_options(timeout=1000 * PATIENCE)
        common = {"executable_path": path, "downloads_path": downloads}
        if name == "chromium":
            browser = driver.chromium.launch(args=["--disable-gpu", "--disable-quic"], **common)
        else:
            common["firefox_user_prefs"] = {"browser.download.alwaysOpenPanel": False}
            browser = driver.firefox.launch(channel="moz-firefox", **common)
        tab = browser.new_page()
        tab.set_default_timeout(1000 * PATIENCE)
        tab.on("dialog", lambda dialog: dialog.accept())  # the warning on leaving
        yield tab
        browser.close()


@contextmanager
def watched(tab):
    """Collect scripts' errors, breaches of the policy, and requests that leave the machine."""
    faults, local = [], ("file:", "blob:", "data:", "about:", "http://127.0.0.1:")
    watchers = {
        "pageerror": lambda error: "favicon.ico" in error.message or faults.append(error),
        "console": lambda line: "Security Policy" in line.text and faults.append(line.text),
        "request": lambda request: request.url.startswith(local) or faults.append(request.url),
    }
    for event, watcher in watchers.items():
        tab.on(event, watcher)
    yield faults
    for event, watcher in watchers.items():
        tab.remove_listener(event, watcher)


def until(condition):
    """Wait for something outside the page, and return it."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


class Reader:
    def __init__(self, tab, downloads):
        self.tab, self.downloads = tab, downloads

    def __call__(self, selector):
        return self.tab.locator(selector)

    def button(self, name):
        return self.tab.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.tab.get_by_label(f"Name of {label}", exact=True)

    def card(self, label):
        return self(".card").filter(has=self.field(label))

    def on_card(self, label, name):
        return self.card(label).get_by_role("button", name=name)

    def word(self, text):
        return self("#paragraphs").get_by_text(text, exact=True)

    def paragraph(self, word):
        return self(".paragraph").filter(has=self.tab.get_by_text(word, exact=True))

    def type_name(self, label, name):
        self.field(label).fill(name)
        self.tab.keyboard.press("Enter")

    def select(self, first, last):
        """Drag the mouse from inside one word to inside another."""
        mouse = self.tab.mouse
        self.word(first).hover()  # which waits until the word holds still and no dialog covers it
        for text, share, then in ((first, 0.2, mouse.down), (last, 0.8, mouse.up)):
            box = self.word(text).bounding_box()
            mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=2)
            then()

    def double_click(self, control):
        """Firefox counts clicks by the clock, which a busy machine would miss, so it is told."""
        if self.tab.context.browser.browser_type.name == "chromium":
            control.dblclick()
        else:
            control.click()
            control.dispatch_event("click", {"detail": 2})

    def choose(self, item):
        self.button("More").click()
        self.button(item).click()

    def expect_speakers(self, *labels):
        """Wait until the transcript's paragraphs are under these labels."""
        expect(self(".paragraph:visible .who")).to_have_text(list(labels))

    def download(self, act=None):
        """Save, and return the file once it is whole."""
        for old in self.downloads.iterdir():
            old.unlink()
        (act or self.button("Save").click)()

        def whole():
            self.tab.evaluate("0")  # which lets Playwright hear the browser
            for path in self.downloads.iterdir():
                if path.suffix in ("", ".json") and path.read_bytes().endswith(b"}\n"):
                    return path.rename(self.downloads.with_name("saved.json"))
            return None

        return until(whole)

    def saved(self):
        """Return the saved result, which must still have its history."""
        show = Show.load(self.download())
        assert show.result.layers is not None
        return show

    def playing(self):
        """Wait until the sound has advanced, pause it, and return the time at which it started."""
        expect(self("#media")).to_have_js_property("paused", False)
        return self("#media").evaluate(
            """async (media) => {
                const start = media.currentTime;
                while (media.currentTime === start) await new Promise((go) => setTimeout(go, 20));
                media.pause();
                const starts = Array.from(media.played, (_, at) => media.played.start(at));
                return starts.findLast((time) => time <= start + 0.01);
            }"""
        )

    def colour_of(self, selector):
        """Return the strongest colour in a picture that is shown."""
        expect(self(selector)).to_be_visible()
        pixel = self(selector).evaluate(
            """async (image) => {
                await image.decode();
                const canvas = new OffscreenCanvas(1, 1).getContext("2d");
                canvas.drawImage(image, 0, 0, 1, 1);
                return [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)];
            }"""
        )
        return ("red", "green", "blue")[pixel.index(max(pixel))]

    def warns_on_leaving(self):
        return not self.tab.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def outcome(show):
    """Return all that corrections decide."""
    result = show.result
    return result.turns, result.words, result.speakers, result.evidence
