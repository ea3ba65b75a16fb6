"""Finds the parts of the report in a browser."""


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def listing(page, name):
    return page.locator(f'.grid[data-anchor="{name}"]')


def open_table(page, name=None):
    section(page, "Tables").locator("td:first-child").get_by_role("link", name=name).click()


def cells(grid, title):
    """The cells below the heading of a list's column."""
    place = grid.locator("th").all_text_contents().index(title) + 1
    return grid.locator(f"tbody td:nth-child({place})")
