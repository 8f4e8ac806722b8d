"""The app: as a process of its own, or in a thread of the tests with a page that is watched for errors."""

import json
import re
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from unittest.mock import MagicMock
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import uvicorn

from tincry.app import worker
from tincry.app.desk import Desk
from tincry.app.launch import listening
from tincry.app.server import make_app
from tincry.store.study import Study


@contextmanager
def served(*arguments, port=0):
    """The address that `tincry ARGUMENTS` prints."""
    command = [sys.executable, "-m", "tincry", *arguments, "--no-browser", "--port", port]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()


def commands_in_this_process(monkeypatch):
    """A process of their own takes seconds to load the libraries. Here they cannot be cancelled."""
    monkeypatch.setattr("tincry.app.tasks._Worker", MagicMock)
    monkeypatch.setattr("tincry.app.tasks._outcome", lambda task, _: worker._run(task.arguments, lambda *_: None))


class Refused(Exception):
    """With the sentence that the page would show."""


class App:
    def __init__(self, desk, address):
        self.desk, self.address = desk, address

    def ask(self, name, /, **question):
        body = json.dumps(question, default=str).encode()
        request = Request(f"{self.address}api/{name}", body, {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request) as response:
            reply = json.load(response)
        if "problem" in reply:
            raise Refused(reply["problem"])
        return reply["answer"]

    def study(self, inputs, name="test", settings=None):
        study = Study.created(self.desk.folder, name, inputs)
        study.change(settings or {})
        return study

    def link(self, screen="home", **place):
        return f"{self.address}#{screen}?{urlencode(place)}"

    def finished(self, study):
        """The entry of the study's latest run, once it has ended."""
        while (entry := self.ask("study/about", study=study.name)["runs"][-1])["state"] in ("running", "waiting"):
            time.sleep(0.1)
        return entry


@contextmanager
def app_in(folder, moved_inputs=None):
    with closing(Desk(folder, moved_inputs)) as desk, listening(0) as listener:
        server = uvicorn.Server(uvicorn.Config(make_app(desk, "key"), log_level="warning", ws="none", lifespan="off"))
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            yield App(desk, f"http://127.0.0.1:{listener.getsockname()[1]}/key/")
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


@contextmanager
def without_errors(page):
    errors = []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.set_default_timeout(90_000)
    yield page
    assert not errors
