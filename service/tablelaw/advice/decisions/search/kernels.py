"""These are the inner loops that refine granules.

An *item* is one of the table's finest classes. Items lie in *blocks*, which are equal on the
columns so far with NULL taken as a value, and within a block in order of their decision. A *cell*
is the items of one block with one decision. With wildcards, tolerant blocks are *linked*.

An item that is only a copy, there to fill the granules of the *own* items, has the decision ~d for
d. Such items come first in their block, and a block that has no others gets no links.
"""

import numpy as np
from numpy.typing import NDArray

from tablelaw.advice.decisions.search.classes import NULL
from tablelaw.compute.counts import Floats, Integers
from tablelaw.compute.kernels import inlined, kernel

Indices = NDArray[np.int32]

# The columns of the arrays that describe blocks and cells.
CODE, LAST_CELL, HAS_OWN = range(3)
DECISION, PREVIOUS_CELL, ROWS = range(3)


@kernel
def split(
    codes: Indices,
    decisions: Indices,
    weights: Integers,
    starts: Integers,
    histogram: Integers,
    met: Indices,
    block_of_code: Indices,
    first_child: Indices,
    blocks: Indices,
    cells: Integers,
) -> None:
    """Split each block's cells by the codes of their items, without moving an item."""
    block_count = cell_count = 0
    for parent in range(len(starts) - 1):
        place, end = np.uint64(starts[parent]), np.uint64(starts[parent + 1])
        while place < end:
            decision, found = decisions[place], 0
            # Unsigned indices spare this, the hottest loop, the check for negative ones.
            while place < end and decisions[place] == decision:
                seen = np.uint32(codes[place])
                if histogram[seen] == 0:
                    met[found] = seen
                    found += 1
                histogram[seen] += weights[place]
                place += np.uint64(1)
            for index in range(found):
                code = met[index]
                block = block_of_code[code]
                if block < first_child[parent]:
                    block = block_of_code[code] = block_count
                    blocks[block, CODE], blocks[block, LAST_CELL] = code, -1
                    block_count += 1
                cells[cell_count, DECISION], cells[cell_count, ROWS] = decision, histogram[code]
                cells[cell_count, PREVIOUS_CELL] = blocks[block, LAST_CELL]
                blocks[block, LAST_CELL], histogram[code] = cell_count, 0
                blocks[block, HAS_OWN] = decision >= 0
                cell_count += 1
        first_child[parent + 1] = block_count


@kernel
def assign(
    codes: Indices,
    starts: Integers,
    first_child: Indices,
    blocks: Indices,
    block_of_code: Indices,
    block_of_item: Indices,
    item_counts: Indices,
) -> None:
    """Find the block that `split` gave each item, and count each block's items."""
    for parent in range(len(starts) - 1):
        for block in range(first_child[parent], first_child[parent + 1]):
            block_of_code[blocks[block, CODE]] = block
        for place in range(starts[parent], starts[parent + 1]):
            block_of_item[place] = block_of_code[codes[place]]
            item_counts[block_of_item[place]] += 1


@kernel
def link(
    parent_link_starts: Integers,
    parent_links: Indices,
    first_child: Indices,
    blocks: Indices,
    block_of_code: Indices,
    ends: Integers,
    links: Indices,
    halted: NDArray[np.uint8],
) -> None:
    """Link the tolerant children of linked parents, advancing `ends` for each link.

    If `links` is empty, the links are only counted.
    """
    for parent in range(len(first_child) - 1):
        if halted[0]:
            return
        first, last = first_child[parent], first_child[parent + 1]
        for block in range(first, last):
            if blocks[block, HAS_OWN]:
                block_of_code[blocks[block, CODE]] = block
        unknown = block_of_code[NULL]
        # One step past a parent's links stands for the parent itself.
        for place in range(parent_link_starts[parent], parent_link_starts[parent + 1] + 1):
            other = parent_links[place] if place < parent_link_starts[parent + 1] else parent
            for partner in range(first_child[other], first_child[other + 1]):
                code = blocks[partner, CODE]
                if code == NULL:
                    low, high, step = first, last, 1
                else:
                    equal = block_of_code[code]
                    low, high = min(equal, unknown), max(equal, unknown) + 1
                    step = max(1, high - 1 - low)
                for block in range(low, high, step):
                    if block >= first and block != partner and blocks[block, HAS_OWN]:
                        if len(links):
                            links[ends[block]] = partner
                        ends[block] += 1


@inlined
def _add(sums: Floats, place: int, term: float) -> None:
    """Keep what rounding loses in the second row (Kahan 1965).

    Else millions of like terms drift, and the figures would depend on how a table is sharded.
    """
    term += sums[1, place]
    total = sums[0, place] + term
    sums[0, place], sums[1, place] = total, term - (total - sums[0, place])


@kernel
def weigh(
    blocks: Indices,
    cells: Integers,
    link_starts: Integers,
    links: Indices,
    histogram: Integers,
    met: Indices,
    outcomes: Indices,
    boundary: Integers,
    counts: Integers,
    sums: Floats,
    halted: NDArray[np.uint8],
) -> None:
    """Count each granule's decisions, and add up the fields of `Impurity` in `counts` and `sums`.

    Also set each block's number of `outcomes`, and each decision's `boundary` rows.
    """
    for block in range(len(blocks)):
        if halted[0]:
            return
        if not blocks[block, HAS_OWN]:
            outcomes[block] = 1
            continue
        found = size = 0
        for place in range(link_starts[block], link_starts[block + 1] + 1):
            other = links[place] if place < link_starts[block + 1] else block
            cell = blocks[other, LAST_CELL]
            while cell >= 0:
                decision = max(cells[cell, DECISION], ~cells[cell, DECISION])
                if histogram[decision] == 0:
                    met[found] = decision
                    found += 1
                histogram[decision] += cells[cell, ROWS]
                size += cells[cell, ROWS]
                cell = cells[cell, PREVIOUS_CELL]
        outcomes[block] = found
        if found == 1:
            histogram[met[0]] = 0
            continue
        rows = pairs = 0
        cell = blocks[block, LAST_CELL]
        while cell >= 0 and cells[cell, DECISION] >= 0:
            rows += cells[cell, ROWS]
            pairs += cells[cell, ROWS] * (size - histogram[cells[cell, DECISION]])
            cell = cells[cell, PREVIOUS_CELL]
        largest = squares = 0.0
        for index in range(found):
            share = histogram[met[index]] / size
            largest, squares = max(largest, share), squares + share * share
            boundary[met[index]] += rows
            histogram[met[index]] = 0
        counts[0] += rows
        counts[1] += rows * (found - 1)
        counts[2] += pairs
        terms = pairs / size, rows * (1 - largest * largest), rows * (1 - squares / size)
        for index in range(len(terms)):
            _add(sums, index, terms[index])


@kernel
def gather(
    block_of_item: Indices,
    block_places: Integers,
    items: Integers,
    decisions: Indices,
    weights: Integers,
    new_items: Integers,
    new_decisions: Indices,
    new_weights: Integers,
) -> None:
    """Move each item to the next free place of its block; a place below 0 drops the block."""
    for place in range(len(items)):
        target = block_places[block_of_item[place]]
        if target >= 0:
            block_places[block_of_item[place]] += 1
            new_items[target] = items[place]
            new_decisions[target] = decisions[place]
            new_weights[target] = weights[place]
