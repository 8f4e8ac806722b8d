import http.client
import json
import os
import stat
import threading
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from served import served

from tincry.app import launch


def reply(address, path, body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    headers = {"Content-Type": "application/json"} | {key.replace("_", "-"): each for key, each in headers.items()}
    connection.request("GET" if body is None else "POST", path, body, headers)
    with connection.getresponse() as response:
        response.read()
        connection.close()
        return response


def test_only_its_own_page_with_the_key_is_answered(app):
    study = app.study([])
    change = json.dumps({"study": study.name, "changes": {"seed": 7}})

    def status(path, body=None, **headers):
        return reply(app.address, path, body, **headers).status

    for start in ("", "/", "/ke", "/keys", "/%C3%A9", "/other/key"):
        assert status(f"{start}/") == status(f"{start}/main.js") == status(f"{start}/api/study/change", change) == 403
    for foreign in ({"Origin": "http://example.test"}, {"Host": "example.test"}, {"Sec_Fetch_Site": "same-site"}):
        assert status("/key/api/study/change", change, **foreign) == status("/key/", **foreign) == 403
    assert status("/key/api/study/change", change, Content_Type="text/plain") == 403
    assert status("/key/api/study/change") == 405
    assert study.settings == {}
    assert {status(f"/key/{path}") for path in ("../server.py", "%2e%2e/server.py", "kit/../../server.py")} == {404}
    assert status("/key/api/study/change", "[") == 400
    assert status("/key/api/study/change", change, Origin=app.address.removesuffix("/key/")) == 200
    assert study.settings == {"seed": 7}


def test_another_site_may_open_the_page_but_not_frame_it_and_only_the_page_runs_scripts(app):
    opened = {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "document"}
    assert "frame-ancestors 'none'" in reply(app.address, "/key/", **opened).headers["Content-Security-Policy"]
    assert reply(app.address, "/key/", **opened | {"Sec_Fetch_Dest": "iframe"}).status == 403
    assert reply(app.address, "/key/main.js", **opened).status == 403
    assert reply(app.address, "/key/api/settings/schema", "{}").headers["Content-Security-Policy"].startswith("sandbox")


def test_the_command_listens_on_loopback_with_a_long_key_and_writes_nothing_yet(tmp_path):
    with served("app", tmp_path / "work") as address:
        parts = urlsplit(address)
        assert (parts.hostname, len(parts.path) > 40) == ("127.0.0.1", True)
        assert (reply(address, parts.path).status, reply(address, "/").status) == (200, 403)
    assert not (tmp_path / "work").exists()


@pytest.mark.skipif(os.name == "nt", reason="there, only its owner can read a program's arguments")
def test_the_key_reaches_the_browser_in_a_private_file_that_is_then_removed(app, page, tmp_path, monkeypatch):
    asked, given = threading.Event(), []
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda address: (given.append(address), asked.set()))
    with launch._Opener() as opener:
        threading.Thread(target=opener.open, args=(app.link("run", study=app.study([]).name),), daemon=True).start()
        asked.wait(30)
        file = Path(url2pathname(urlsplit(given[0]).path))
        assert (file.parent, stat.S_IMODE(file.stat().st_mode)) == (tmp_path, 0o600)
        page.goto(given[0], wait_until="commit")
        page.get_by_role("button", name="Run analysis").wait_for()
    assert not file.exists()
