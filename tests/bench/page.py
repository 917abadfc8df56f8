"""The web page on a large fleet, in Chromium."""
import statistics
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import fleet
from harness import Bench, Failure, Section, Target, duration, progress
from serving import serving

MOST_OPENING = 1.0
MOST_REDRAWING = 0.1

# Does something, then waits for the answers and for the frame that shows them.
STEP = """
const [done] = arguments;
const pick = (selector) => document.querySelector(selector);
const enter = (name, value) => Object.assign(pick(`[name=${name}]`), {value})
  .dispatchEvent(new Event("input", {bubbles: true}));
const pause = () => new Promise((resolve) => setTimeout(resolve));
const go = (hash) => new Promise((resolve) => {
  addEventListener("hashchange", resolve, {once: true});
  location.hash = hash;
});
const answered = () => new Promise((resolve) => {
  const test = () => pick("[aria-busy]") || resolve(watcher.disconnect());
  const watcher = new MutationObserver(test);
  watcher.observe(document, {subtree: true, attributeFilter: ["aria-busy"]});
  test();
});
Promise.resolve(%s).then(answered).then(() => new Promise(requestAnimationFrame))
  .then(pause).then(() => done(pick("main").innerText));
"""


def steps(gpus: int) -> list[tuple[str, str, str, float]]:
    """What to do, how, a text that must then show, and the target."""
    everything = f"{gpus:,} devices on"
    return [
        ("Open the fleet", "go('#/fleet')", everything, MOST_OPENING),
        ("Turn a page", "pick('.pager button:last-child').click()", "Page 2 of",
         MOST_REDRAWING),
        ("Search", "enter('search', 'gpu00001')", "8 devices on 1 host",
         MOST_REDRAWING),
        ("Clear the search", "enter('search', '')", everything, MOST_REDRAWING),
        ("Order by free memory", "enter('order', 'free')", everything, MOST_REDRAWING),
        ("Check a job", "go('#/check?memory=40GiB&gpus=2&needs=bf16')", "Feasible",
         MOST_OPENING),
        ("Open its proof", "go(pick('.groups .why').hash)", "This holds", MOST_OPENING),
        ("Open the changes", "go('#/changes')", "Page 1 of", MOST_OPENING)]


def thread_seconds(driver: Any) -> float:
    metrics = driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return next(each["value"] for each in metrics if each["name"] == "ThreadTime")


def take(driver: Any, name: str, action: str, expected: str) -> tuple[float, float]:
    """The step's wall time, and the CPU time of the page's own thread."""
    cpu, start = thread_seconds(driver), time.monotonic()
    shown = driver.execute_async_script(STEP % action)
    wall = time.monotonic() - start
    if expected not in shown:
        raise Failure(f"{name}: the page does not show {expected!r}:\n{shown[:2000]}")
    return wall, thread_seconds(driver) - cpu


def page(bench: Bench) -> Section:
    # The tests' driver needs Selenium, which the other parts do without.
    sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))
    from browser import Browser

    made = fleet.make(bench, 10_000)
    progress("the web page")
    with serving(bench, made.store) as server, closing(Browser()) as browser:
        browser.open(f"http://{server.address}", "proof")
        browser.driver.execute_cdp_cmd("Performance.enable", {})
        # The first round has the server load its graphs, and is not counted.
        rounds = [[take(browser.driver, *step[:3]) for step in steps(made.gpus)]
                  for _ in range(bench.runs + 1)][1:]
    rows, targets = [], []
    for (name, _, _, most), taken in zip(steps(made.gpus), zip(*rounds)):
        wall = statistics.median(each[0] for each in taken)
        cpu = statistics.median(each[1] for each in taken)
        rows.append([name, duration(wall), duration(cpu)])
        targets.append(Target(f"Web page: {name.lower()}", duration(wall),
                              f"at most {duration(most)}", wall <= most))
    return Section(f"The web page on {made.gpus:,} GPUs",
                   ["Step", "Until it shows", "The page's CPU time"], rows, targets)
