"""A dashboard on loopback, and a Chromium page to time it in."""

import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

PORT = 8597


@contextmanager
def dashboard(path):
    options = ["--server.port", str(PORT), "--server.headless", "true"]
    server = subprocess.Popen(
        [sys.executable, "-m", "pta_core", *options],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        time.sleep(5)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
            )
            page = browser.new_page(viewport={"width": 1440, "height": 1000})
            page.goto(f"http://127.0.0.1:{PORT}/{path}")
            yield page
    finally:
        server.kill()
