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


def row_names():
    return browser.value("[...document.querySelectorAll('#scores tbody th div')].map((th) => th.firstChild.data)")


def search(query):
    browser.press("/", *query, "Tab")


class Page(unittest.TestCase):
    """The report on `source` after `events`. A test fails if the page logs an error or asks for anything."""

    events = ()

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
        cls.run_verb("report", "-o", cls.page)

    def setUp(self):
        browser.open(self.page)

    def tearDown(self):
        self.assertEqual([], browser.seen("Runtime.exceptionThrown") + browser.seen("Log.entryAdded"))
        requested = [sent["request"]["url"] for sent in browser.seen("Network.requestWillBeSent")]
        self.assertEqual([self.page.as_uri()], requested)
