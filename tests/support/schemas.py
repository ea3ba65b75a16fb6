"""Small databases whose tables refer to each other, and the laws that are found between them."""

from random import Random

from tablelaw.laws.finders import SourceSearch
from tablelaw.laws.reference.finder import ReferenceFinder
from tablelaw.laws.settings import DiscoverySettings
from tests.support.sources import SourceSettings, open_source
from tests.support.tables import open_table


def shop(orders=300):
    """The columns of each table. `units` and `age` lie among the ids by chance."""
    random = Random(1)
    lines = [(order, n) for order in range(1, orders + 1) for n in range(random.randint(1, 4))]
    return {
        "customers": {
            "id": list(range(1, 101)),
            "age": [random.randint(18, 80) for _ in range(100)],
        },
        "orders": {
            "id": list(range(1, orders + 1)),
            "customer_id": [random.randint(1, 100) for _ in range(orders)],
        },
        "order_lines": {
            "order_id": [order for order, _ in lines],
            "line": [n + 1 for _, n in lines],
            "units": [random.randint(1, 9) for _ in lines],
            "price": [random.randint(100, 9999) / 100 for _ in lines],
        },
    }


def load(database, tables):
    for name, columns in tables.items():
        database.load(name, **columns)


def discovered(database):
    """Each law's words, without the schema, with its table and counts."""
    finder, settings = ReferenceFinder(), {}
    for name in open_source(SourceSettings(url=database.url)).tables():
        with open_table(database, str(name)) as table:
            if table.row_count:
                finder.observe(table, settings.setdefault(name, DiscoverySettings()))
    found = finder.find(SourceSearch(lambda n: open_table(database, str(n)), settings, {}, {}))
    return {
        f"{name.name}: {each.label}".replace(f"{database.schema}.", ""): each
        for name, own in found.items()
        for each in own.laws["reference"]
    }
