"""Time the review page of a three-hour show, made by repeating a result and its recording.

    python benchmarks/page.py RESULT.json [--hours 3]

A page is open once it has been drawn and its sound can play, and an edit is done once it has been
drawn. Exits with 1 if opening takes over two seconds by the clock, or an edit over a tenth of a
second of the tab's main thread, so run it on an idle machine.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from bnspkid import Show
from bnspkid.core.audio import Audio, Recording, join
from bnspkid.core.result import Result
from bnspkid.report.page import render_page

LIMIT, EDIT_LIMIT = 2.0, 0.1  # seconds
RUNS = 3

WHEN_OPEN = """
window.opened = new Promise((done) => document.addEventListener("canplay", () => {
    requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000)));
}, {capture: true, once: true}));
"""

EDITS = {
    "rename the main speaker": "giveName(page, most.label, `Ann Lee ${editor.steps.length}th`)",
    "give a turn away": "editor.move(spanToMove(editor.result, turn), most.label, turn[0].speaker)",
    "edit a word": "editor.editWords(differences(turn.slice(0, 1), `w${editor.steps.length}`))",
    "undo": "editor.undo()",
    "search": "byId('query').value = 'the'; page.search.find()",
}
EDITING = """async () => {
    const { editor, lineup, transcript } = page;
    const most = least(lineup.entries, ({ seconds }) => -seconds);
    const { turn } = transcript.paragraphs.findLast(
        ({ turn: [first] }) => first.speaker !== most.label && first.words.length,
    );
    EDIT;
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
}"""


@dataclass(frozen=True)
class Loop:
    """A recording played again and again."""

    once: Recording
    duration: float

    def crop(self, start: float, end: float) -> Audio:
        period, end = self.once.duration, min(end, self.duration)
        rounds = range(int(start // period), ceil(end / period))
        return join([self.once.crop(start - n * period, end - n * period) for n in rounds])


def repeated(result: Result, period: float, seconds: float) -> Result:
    shifts = [n * period for n in range(ceil(seconds / period))]

    def spans(once: tuple) -> tuple:
        moved = (replace(s, start=s.start + by, end=s.end + by) for by in shifts for s in once)
        return tuple(span for span in moved if span.end <= seconds)

    evidence = (replace(e, time=(e.time or 0) + by) for by in shifts for e in result.evidence)
    return replace(
        result,
        turns=spans(result.turns),
        words=spans(result.words),
        evidence=tuple(piece for piece in evidence if (piece.time or 0) < seconds),
        duration=seconds,
        audio=None,
        layers=None,
    )


def opening_time(browser: Browser, path: Path) -> tuple[float, float]:
    """Return the seconds by the clock, and the CPU seconds of the tab's process since it began."""
    tab = browser.new_page()
    tab.add_init_script(WHEN_OPEN)
    tab.wait_for_timeout(1500)  # for the browser to draw its own window
    tools = tab.context.new_cdp_session(tab)
    tools.send("Performance.enable")
    tab.goto(path.as_uri())
    seconds = tab.evaluate("window.opened")
    metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
    tab.close()
    return seconds, metrics["ProcessTime"]


def editing_times(browser: Browser, path: Path) -> dict[str, float]:
    """Return the median CPU seconds that each edit takes on the tab's main thread."""
    tab = browser.new_page()
    tab.goto(path.as_uri())
    tab.wait_for_selector("#play:enabled")
    tools = tab.context.new_cdp_session(tab)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    def cost(edit: str) -> float:
        before = spent()
        tab.evaluate(EDITING.replace("EDIT", edit))
        return spent() - before

    return {name: statistics.median(cost(e) for _ in range(RUNS)) for name, e in EDITS.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path, help="a result whose recording is still in place")
    parser.add_argument("--hours", type=float, default=3.0)
    arguments = parser.parse_args()
    show, seconds = Show.load(arguments.result), 3600 * arguments.hours
    if show.recording is None or not (chromium := shutil.which("chromium")):
        parser.error("the result's recording and chromium on PATH are both needed")
    result = repeated(show.result, show.recording.duration, seconds)

    started = time.process_time()
    page = render_page(result, Loop(show.recording, seconds))
    print(f"{len(result.turns)} turns, {len(result.words)} words, {len(page) / 1e6:.1f} MB")
    print(f"written in {time.process_time() - started:.1f} CPU seconds")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        (path := Path(folder, "show.html")).write_text(page, "utf-8")
        browser = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        times = [opening_time(browser, path) for _ in range(RUNS)]
        edits = editing_times(browser, path)
    for clock, cpu in times:
        print(f"opened in {clock:.2f} seconds ({cpu:.2f} CPU seconds in the tab)")
    for name, cpu in edits.items():
        print(f"{name}: {1000 * cpu:.0f} ms")
    is_slow = statistics.median(clock for clock, _ in times) > LIMIT
    return int(is_slow or max(edits.values()) > EDIT_LIMIT)


if __name__ == "__main__":
    sys.exit(main())
