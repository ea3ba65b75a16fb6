"""Profiles a test's columns, whose rows are numbered by `id`."""

import tablelaw


def profiled(database, columns, engine="hybrid", **settings):
    rows = len(next(iter(columns.values())))
    name = database.load("t", id=list(range(rows)), **columns)
    return tablelaw.profile(str(database.url), name, key="id", engine=engine, **settings)


def suspects(database, columns, engine="hybrid", **settings):
    found = profiled(database, columns, engine, **settings).suspects
    cells = {(each.row_key["id"], each.column_name): each for each in found}
    assert len(cells) == len(found)
    return cells


def faults(database, columns, engine="hybrid", **settings):
    found = suspects(database, columns, engine, **settings)
    return {cell: (each.reason, each.expected) for cell, each in found.items()}
