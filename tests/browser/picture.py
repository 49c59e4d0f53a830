"""Usage: picture.py PAGE PNG. Takes the manual's picture of a report."""

import sys
from pathlib import Path

from chromium import Chromium

browser = Chromium()
browser.open(Path(sys.argv[1]).resolve(), width=1440, height=1410)
browser.click("#scores tbody tr:last-child td:last-child")
browser.value("scrollTo(0, 0)")
browser.call("Input.dispatchMouseEvent", type="mouseMoved", x=0, y=0)
browser.screenshot(Path(sys.argv[2]))
browser.close()
