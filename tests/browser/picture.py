"""Usage: picture.py PAGE PNG. Takes the manual's picture of a report."""

import sys
from pathlib import Path

from chromium import Chromium

browser = Chromium()
browser.open(Path(sys.argv[1]).resolve(), width=1310, height=770)
browser.click("#scores tbody tr:last-child td:last-child")
browser.screenshot(Path(sys.argv[2]))
browser.close()
