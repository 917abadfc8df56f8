#!/usr/bin/python3
"""Remake docs/page.png: the web page checking a job on examples/fleet.ttl.

GPUKG names the program, which is build/gpukg by default.
"""
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests" / "cli"))

from browser import Browser  # noqa: E402
from served import Server  # noqa: E402


def main() -> None:
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        server = Server(folder, "--data", ROOT / "examples" / "fleet.ttl")
        stack.callback(server.stop)
        browser = Browser()
        stack.callback(browser.close)
        browser.resize(1100, 860)
        browser.prefer("light")
        browser.open(server.url, "check", {"memory": "70GiB", "gpus": "4"})
        browser.one(".verdict")
        browser.driver.save_screenshot(str(ROOT / "docs" / "page.png"))


if __name__ == "__main__":
    main()
