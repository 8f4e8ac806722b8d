from grids import cell, paste

MOUNT = """async () => {
  const [{ Grid }, { html }, { render }] = await Promise.all(["kit/grid.js", "kit/html.js", "preact"].map((each) => import(each)));
  const columns = [{ name: "id", isFixed: true }, { name: "a.b", title: "<b>x</b>", isNumber: true }, { name: "note" }];
  const node = document.body.appendChild(Object.assign(document.createElement("div"), { className: "screen" }));
  const draw = (rows) => {
    window.rows = rows.map((row) => columns.map(({ name }) => row[name] ?? null));
    render(html`<${Grid} label="Trial" grows columns=${columns} rows=${rows} onChange=${draw} /><button id="after">After</button>`, node);
  };
  draw([{ id: "<i>A</i>" }, { id: "B" }]);
}"""  # noqa: E501


def test_the_grid_works_like_a_spreadsheet(app, page):
    page.goto(app.link())
    page.evaluate(MOUNT)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("rows")

    assert cell(page, 0, 0).inner_text() == "<i>A</i>"
    assert page.locator(".tabulator-col-title").nth(1).inner_text() == "<b>x</b>"
    cell(page, 0, 1).click()
    typed = [["<i>A</i>", 2.4, "-45"], ["B", 7, None]]
    assert press(*"2,4", "Tab", *"-45", "Enter", "7", "ArrowUp") == typed
    assert press("9", "Escape", "F2", "5", "Enter")[0][1] == 2.45
    assert press("Control+z") == typed

    press("ArrowUp", "Shift+ArrowDown")
    paste(page, "22\r\n")
    assert [row[1] for row in press()] == [22, 22]
    assert [row[1] for row in press("Delete")] == [None, None]
    assert [row[1] for row in press("Control+z", "Control+z", "Control+y")] == [22, 22]

    cell(page, 1, 1).click()
    paste(page, '1,234\t"two\nlines"\r\n3\t5" wide\r\n')
    assert press()[1:] == [["B", "1,234", "two\nlines"], ["", 3, '5" wide']]
    cell(page, 0, 1).click()
    press("Shift+ArrowRight", "Control+c")
    assert page.evaluate("navigator.clipboard.readText()") == "22\t-45"

    cell(page, 3, 1).click()
    assert press("4", "Enter", "5", "Enter")[3:] == [["", 4, ""], ["", 5, ""]]
    press("Tab", "Tab")
    assert page.evaluate("document.activeElement.id") == "after"
