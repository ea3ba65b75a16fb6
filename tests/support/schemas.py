"""Small databases whose tables refer to each other, and the laws that are found between them."""

from random import Random

import tablelaw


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


def discovered(database, kind="reference"):
    """Each law's table and words, without the schema, with its counts."""
    return {
        f"{name}: {each.label}".replace(f"{database.schema}.", ""): each
        for name, result in tablelaw.profile(database.url, ["*"], kinds=[kind]).items()
        for each in result.laws
    }
