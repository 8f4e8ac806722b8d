"""The folders that the chooser shows, and the chooser itself."""

import os

import pytest
from served import Refused

from tincry.app.screens import browse


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "my tests" / "Zeta").mkdir(parents=True)
    for name in ("test10.csv", "test2.CSV", "<b>.txt" if os.name != "nt" else "b.txt", ".hidden"):
        (folder.parent / name).write_text("x")
    (folder / "inner.csv").write_text("x")
    return folder.parent


def test_folders_come_first_and_numbers_count(app, folder):
    listing = app.ask("browse/folder", path=folder, endings=[".csv"])
    assert [each["name"] for each in listing["entries"]] == ["Zeta", "test2.CSV", "test10.csv"]
    assert (listing["of_other_kinds"], listing["trail"][-2]["path"]) == (1, str(folder.parent))


def test_a_huge_folder_is_cut_but_can_be_searched(app, folder, monkeypatch):
    monkeypatch.setattr(browse, "MOST_SHOWN", 1)
    assert app.ask("browse/folder", path=folder)["more"] == 3
    assert app.ask("browse/folder", path=folder, containing="T10")["entries"][0]["name"] == "test10.csv"


def test_paths_are_taken_as_people_paste_them(app, folder):
    first, second = folder / "test2.CSV", folder / "Zeta"
    texts = {
        f' "{first}" "{second}"': [first, second],
        first.as_uri(): [first],
        "Zeta/..": [folder],
        f"'{first}'": [first],
    }
    for text, paths in texts.items():
        assert [each["path"] for each in app.ask("browse/typed", text=text, folder=folder)] == list(map(str, paths))
    for text in ("gone", "a\0b", "x" * 5000):
        with pytest.raises(Refused, match="There is no file or folder"):
            app.ask("browse/typed", text=text, folder=folder)
    with pytest.raises(Refused, match="Choose another folder"):
        app.ask("browse/folder", path=folder / "gone")


def test_the_folder_of_the_last_study_is_the_first_place(app, folder):
    app.study([folder / "test10.csv"])
    assert app.ask("browse/places")[0]["path"] == str(folder)


def test_files_of_two_folders_are_chosen_by_keyboard(app, page, folder):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    page.goto(app.address)
    page.get_by_role("button", name="Open recordings").press("Enter")
    page.get_by_label("Path").fill(str(folder))
    press("Enter")
    page.get_by_role("option", name="test10.csv").wait_for()
    page.get_by_role("listbox").focus()
    press("End", "Space", "Home", "Enter")
    page.get_by_role("option", name="inner.csv").wait_for()
    press("Enter")
    page.get_by_role("heading", name="Files and folders").wait_for()
    assert app.desk.study("my tests").inputs == [folder / "test10.csv", folder / "Zeta" / "inner.csv"]


def test_a_key_counts_from_the_moment_that_a_folder_is_listed(app, page, folder):
    page.goto(app.address)
    page.get_by_role("button", name="Open recordings").click()
    page.get_by_role("listbox").wait_for()
    page.evaluate(
        """new MutationObserver((_, observer) => {
          const list = document.querySelector('[aria-label="test10.csv"]')?.parentNode;
          if (list) observer.disconnect(), list.dispatchEvent(new KeyboardEvent("keydown", { key: "End" }));
        }).observe(document.body, { subtree: true, childList: true, attributes: true })"""
    )
    page.get_by_label("Path").fill(str(folder))
    page.keyboard.press("Enter")
    page.get_by_role("option", name="test10.csv").wait_for()
    page.get_by_role("listbox").press("Space")
    assert page.get_by_role("option", selected=True).get_attribute("aria-label") == "test10.csv"
