"""What the tests of the report share: one browser, and the command, which ROOST names."""

import atexit
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from chromium import Chromium

HERE = Path(__file__).resolve().parent

folder = tempfile.TemporaryDirectory()
browser = Chromium()
atexit.register(folder.cleanup)
atexit.register(browser.close)


def cell(row, column, section="scores"):
    return f"#{section} tbody tr:nth-child({row}) td:nth-of-type({column})"


def each(selector, expression):
    """The value of a JavaScript expression for each element, which it calls `it`."""
    return browser.value(f"[...document.querySelectorAll({json.dumps(selector)})].map((it) => {expression})")


def table(section):
    """The columns' names, and for each row its name, its notes and its cells."""
    columns = each(f"#{section} thead div", "it.firstChild?.textContent")
    return columns, each(
        f"#{section} tbody tr",
        """[it.cells[0].firstChild.firstChild.textContent,
            [...it.cells[0].querySelectorAll("small")].map((note) => note.textContent),
            [...it.querySelectorAll("td")].map((td) => [...td.childNodes]
                .filter((part) => part.nodeType === Node.TEXT_NODE).map((part) => part.data).join(""))]""",
    )


def row_names():
    return each("#scores tbody th div", "it.firstChild.textContent")


def search(query):
    browser.press("/", *query, "Tab")


class Page(unittest.TestCase):
    """The report on `source` after `events`. A test fails if the page logs an error or asks for anything."""

    events = ()
    options = ()  # of the report alone

    @classmethod
    def run_verb(cls, *words, events=None):
        command = [os.environ["ROOST"], *words, *(cls.events if events is None else events), HERE / cls.source]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode > 1:
            raise RuntimeError(done.stderr)
        return done

    @classmethod
    def answer(cls, *words, events=None):
        return json.loads(cls.run_verb(*words, "--format", "json", events=events).stdout)

    @classmethod
    def setUpClass(cls):
        cls.page = Path(folder.name, cls.__name__ + ".html")
        cls.run_verb("report", "-o", cls.page, *cls.options)

    def setUp(self):
        browser.open(self.page)

    def tearDown(self):
        self.assertEqual([], browser.seen("Runtime.exceptionThrown") + browser.seen("Log.entryAdded"))
        requested = [sent["request"]["url"] for sent in browser.seen("Network.requestWillBeSent")]
        self.assertEqual([self.page.as_uri()], requested)
