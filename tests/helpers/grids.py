"""The app's grid, as a user works it."""


def cell(page, row, column):
    return page.locator(".grid .tabulator-row").nth(row).locator(".tabulator-cell").nth(column)


def paste(page, text):
    """Through the clipboard, as from Excel."""
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+v")
