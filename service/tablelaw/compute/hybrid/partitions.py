"""Kernels over stripped partitions: the classes of two or more rows, one after another.

An entry is a row's number and two flags: FIRST marks the first row of a class, and WEIGHTED a row
that stands for several. So a pass is one flat loop, whatever the sizes of the classes. The loops
do not branch on the data, since such a branch is mispredicted so often that it triples their time.

Only the partitions that several determinants share are written out. For the rest of a determinant,
each row gets a *link* to the previous row of its class, and the links alone are read after that.
"""

import numpy as np
from numpy.typing import NDArray

from tablelaw.compute.counts import Floats, Integers
from tablelaw.compute.hybrid.arrays import PackedRows, Partition, Scratch, Votes, Work
from tablelaw.compute.kernels import (
    LANES,
    SCRAMBLE,
    add_votes,
    as_index,
    as_int,
    choose,
    count_ones,
    in_place_kernel,
    inlined,
)

FIRST, WEIGHTED, ROW_SHIFT = 1, 2, 2
MAX_ROWS = 1 << (32 - ROW_SHIFT)
# The columns of `Work.sums`, which cover the stripped classes only.
ROWS, CLASSES, SINGLES, MAJORITY, PURE, PDEP, R, RN = range(SUMS := 8)
# The columns of `Scratch.tallies`.
_DONE, _LAST_CODE, _SIZE, _MAJORITY, _SQUARES = range(5)
# The cells of `Scratch.known`. Those from _PAIRS on are -1 until a dependent needs them.
_CLOCK, _DEPTH, _LINKS, _PAIRS, _PAIR_WORD, _LINK_WORD, _CLASSES, _ROWS, _VOTES = range(9)
# Chunks start small, as most candidates fail at once, and grow to what a core's cache holds.
_FIRST_CHUNK, LARGEST_CHUNK = 512, 8192
# A lower bound replaces a count only if, at its rate, it will use up the slack this many times.
_SAFETY_FACTOR = 1.25
# A partition is written out if this many more determinants start with its columns.
_LEAST_SHARERS = 4
_KEY_BITS = 62


@in_place_kernel
def scan(
    table: PackedRows,
    root: Partition,
    work: Work,
    scratch: Scratch,
    votes: Votes,
    skipped_code: int,
    may_bound: bool,
    halted: NDArray[np.uint8],
) -> None:
    """Take the root's classes a chunk at a time through all the dependencies not yet refuted.

    Violations in whole classes are a lower bound, so most refinements stop after a few chunks.
    """
    slack, position, chunk, busy = work.slack, as_int(0), as_int(_FIRST_CHUNK), True
    while busy and position < len(root):
        size = _load_chunk(root, position, chunk, scratch)
        position += size
        extrapolation = 1 + (len(root) - position) / size / _SAFETY_FACTOR
        chunk, busy = min(2 * chunk, LARGEST_CHUNK), False
        determinant, entries = as_int(0), root[:0]
        for item in range(len(slack)):
            if slack[item] < 0 or not (may_bound or position <= work.uncounted[item]):
                continue
            if work.starts[item] != determinant:
                determinant = work.starts[item]
                depth = _descend(table, work, item, scratch, skipped_code, halted)
                entries = scratch.stack[scratch.ends[depth] : scratch.ends[depth + 1]]
            if halted[0]:
                return
            column, lane, bound = work.dependents[item], work.lanes[item], 0
            screened = may_bound and lane >= 0
            in_doubt = may_bound and work.latest[item] * extrapolation > slack[item] > 0
            if screened:
                bound = _minority_rows(table, scratch, entries, votes, lane)
            elif in_doubt and slack[item] < scratch.known[_LINKS] * extrapolation:
                bound = _differing_pairs(table, scratch, entries, column, skipped_code)
            if screened or bound * extrapolation > slack[item]:
                slack[item] -= bound
                work.uncounted[item] = position
                for total in range(SUMS):
                    work.sums[item, total] = 0
            elif scratch.known[_LINKS]:
                before = slack[item]
                _count(table, scratch, entries, work, item, skipped_code)
                work.latest[item] = before - slack[item] if size >= LARGEST_CHUNK // 4 else MAX_ROWS
            busy |= slack[item] >= 0


@in_place_kernel
def split_table(
    table: PackedRows, column: int, skipped_code: int, cursors: Partition, root: Partition
) -> int:
    """Write the partition by one column, by a counting sort, and return its size.

    `cursors` has a 0 for each code. Each cell is twice a count or a place, with a flag added.
    """
    word, shift, mask = _field(table, column)
    rows, free = len(table.weights), 0
    for row in range(rows):
        code = as_index(table.words[row, as_index(word)] >> shift & mask)
        cursors[code] = cursors[code] + 2 | (table.weights[row] > 1)
    # A row that is left out is written to the spare place at the end.
    for number in range(len(cursors)):
        kept = (cursors[number] > 2) & (number != skipped_code)
        size = choose(kept, cursors[number] >> 1, 0)
        cursors[number] = choose(kept, free, rows) << 1 | FIRST
        free += size
    for row in range(rows):
        code = as_index(table.words[row, as_index(word)] >> shift & mask)
        place, flags = cursors[code] >> 1, cursors[code] & FIRST
        root[as_index(place)] = row << ROW_SHIFT | WEIGHTED * (table.weights[row] > 1) | flags
        cursors[code] = min(place + 1, rows) << 1
    return free


@inlined
def _load_chunk(root: Partition, position: int, least: int, scratch: Scratch) -> int:
    """Put whole classes at the bottom of the stack, and return their number of rows."""
    size = 0
    while position + size < len(root) and (size < least or not root[position + size] & FIRST):
        scratch.stack[size] = root[position + size]
        size += 1
    scratch.ends[1], scratch.known[_DEPTH] = size, 0
    _forget(scratch.fetched_words)
    return size


@inlined
def _forget(cells: Integers) -> None:
    for index in range(len(cells)):
        cells[index] = -1


@inlined
def _descend(
    table: PackedRows,
    work: Work,
    item: int,
    scratch: Scratch,
    skipped_code: int,
    halted: NDArray[np.uint8],
) -> int:
    """Link the chunk's rows by an item's determinant, and return the depth of their partition.

    The stack keeps the partitions along the last path, of which this one uses what it can.
    """
    path, ends = work.columns[work.starts[item] : work.ends[item]], scratch.ends
    depth = _common_steps(path, scratch.path[: scratch.known[_DEPTH]])
    if depth < scratch.known[_DEPTH]:
        _forget(scratch.fetched_words)
    wanted = max(_surplus_steps(table, path), min(len(path) - 1, _shared_steps(work, item, path)))
    while True:
        entries = scratch.stack[ends[depth] : ends[depth + 1]]
        last = depth >= wanted or not len(entries) or halted[0]
        _link(table, scratch, entries, path[depth : len(path) if last else depth + 1], skipped_code)
        if last:
            scratch.known[_DEPTH] = depth
            return depth
        size = _write_classes(scratch, entries, scratch.stack[ends[depth + 1] :])
        scratch.path[depth], ends[depth + 2] = path[depth], ends[depth + 1] + size
        depth += 1
        _forget(scratch.fetched_words)


@inlined
def _surplus_steps(table: PackedRows, path: Integers) -> int:
    """Return how many of the first columns must go for the others to fit into one key."""
    bits = 0
    for step in range(len(path), 0, -1):
        bits += count_ones(_field(table, path[step - 1])[2])
        if bits > _KEY_BITS:
            return step
    return 0


@inlined
def _common_steps(path: Integers, other: Integers) -> int:
    steps = 0
    while steps < min(len(path), len(other)) and path[steps] == other[steps]:
        steps += 1
    return steps


@inlined
def _shared_steps(work: Work, item: int, path: Integers) -> int:
    """Return how many columns the path has in common with the next few that are not refuted."""
    sharers, last = 0, work.starts[item]
    for other in range(item, len(work.slack)):
        if work.slack[other] >= 0 and work.starts[other] != last:
            sharers, last = sharers + 1, work.starts[other]
            if sharers == _LEAST_SHARERS:
                return _common_steps(path, work.columns[last : work.ends[other]])
    return 0


@inlined
def _link(
    table: PackedRows, scratch: Scratch, entries: Partition, columns: Integers, skipped_code: int
) -> None:
    """Link each row to the previous one of its class that agrees with it on the columns.

    A weighted row that has none is linked to itself, as it is a class even if none follows.
    """
    keys, later, earlier = scratch.keys, scratch.links[0], scratch.links[1]
    bits = _make_keys(table, scratch, entries, columns, skipped_code)
    size, clock = _free_slots(scratch, len(entries))
    slots = scratch.slots[:size]
    count, base, direct = 0, clock, 1 << bits <= len(slots)
    for index in range(len(entries)):
        entry = entries[index]
        base = choose(entry & FIRST, clock + index, base)
        previous = _previous(slots, keys, index, clock, base, direct)
        later[as_index(count)], earlier[as_index(count)] = index, previous
        count += (previous ^ index | entry & WEIGHTED) != 0
    if skipped_code == 0:
        linked, count = count, 0
        for link in range(linked):
            index, previous = later[link], earlier[link]
            later[as_index(count)], earlier[as_index(count)] = index, previous
            count += keys[index] != 0
    scratch.known[_LINKS] = count
    _forget(scratch.known[_PAIRS:])


@inlined
def _make_keys(
    table: PackedRows, scratch: Scratch, entries: Partition, columns: Integers, skipped_code: int
) -> int:
    """Put each row's codes side by side after a 1, or 0 if one is skipped. Return their bits."""
    keys, bits = scratch.keys, 0
    for index in range(len(entries)):
        keys[index] = 1
    for column in columns:
        word, shift, mask = _field(table, column)
        line, width = word % len(scratch.fetched), count_ones(mask)
        fetched = scratch.fetched[line]
        if scratch.fetched_words[line] != word:
            scratch.fetched_words[line] = word
            for index in range(len(entries)):
                fetched[index] = table.words[as_index(entries[index] >> ROW_SHIFT), as_index(word)]
        for index in range(len(entries)):
            key, code = keys[index], fetched[index] >> shift & mask
            keys[index] = choose((key == 0) | (code == skipped_code), 0, key << width | code)
        bits += width
    return bits


@inlined
def _field(table: PackedRows, column: int) -> tuple[int, int, int]:
    fields = table.fields
    return as_int(fields[column, 0]), as_int(fields[column, 1]), as_int(fields[column, 2])


@inlined
def _free_slots(scratch: Scratch, keys: int) -> tuple[int, int]:
    """Return the size of a hash table for so many keys, and a clock above all that it holds.

    A slot holds the clock plus a key's index, so the table is cleared only as the clock runs over.
    """
    size, clock = 1 << 13, scratch.known[_CLOCK]
    while size < 2 * keys:
        size *= 2
    if clock + keys >= 1 << 32:
        for index in range(len(scratch.slots)):
            scratch.slots[index] = 0
        clock = 1
    scratch.known[_CLOCK] = clock + keys
    return size, clock


@inlined
def _previous(
    slots: Partition, keys: Integers, index: int, clock: int, base: int, direct: bool
) -> int:
    """Return the last index with the same key, else `index`. Slots below `base` count as free.

    If the table is `direct`, it has a slot for every key.
    """
    key = keys[as_index(index)]
    place = key if direct else (key ^ key >> 29) * SCRAMBLE >> 32
    while True:
        slot = as_index(place & len(slots) - 1)
        seen = as_int(slots[slot])
        previous = choose(seen >= base, seen - clock, index)
        if direct or keys[as_index(previous)] == key:
            slots[slot] = clock + index
            return previous
        place += 1


@inlined
def _number_classes(scratch: Scratch, entries: Partition) -> int:
    """Give each link the number of its class, list the classes' first rows, and count them."""
    if scratch.known[_CLASSES] < 0:
        count = as_int(0)
        _clear_marks(scratch, entries)
        for link in range(scratch.known[_LINKS]):
            count = _number_class(scratch, entries, link, count)
        scratch.known[_CLASSES] = count
    return as_int(scratch.known[_CLASSES])


@inlined
def _clear_marks(scratch: Scratch, entries: Partition) -> None:
    for index in range(len(entries)):
        scratch.marks[index] = 0


@inlined
def _number_class(scratch: Scratch, entries: Partition, link: int, count: int) -> int:
    """Number one link's class, and return the new count of classes."""
    later, earlier = scratch.links[0, as_index(link)], scratch.links[1, as_index(link)]
    mark = as_int(scratch.marks[earlier])
    scratch.firsts[as_index(count)] = entries[earlier]
    scratch.marks[later] = own = choose(mark, mark, count + 1)
    scratch.classes[as_index(link)] = own - 1
    return count + (mark == 0)


@inlined
def _write_classes(scratch: Scratch, entries: Partition, out: Partition) -> int:
    """Write the linked rows as a partition, and return its size."""
    count, links, cursors = _number_classes(scratch, entries), scratch.links, scratch.sizes
    for number in range(count):
        cursors[number] = 1
    for link in range(scratch.known[_LINKS]):
        number = scratch.classes[link]
        cursors[number] += links[0, link] != links[1, link]
        scratch.before[link] = cursors[number] - 1
    free = 0
    for number in range(count):
        out[as_index(free)] = scratch.firsts[number] | FIRST
        cursors[number], free = free, free + cursors[number]
    for link in range(scratch.known[_LINKS]):
        rank = scratch.before[link]
        entry = entries[links[0, link]] & ~FIRST | (rank == 0)
        out[as_index(cursors[scratch.classes[link]] + rank)] = entry
    return free


@inlined
def _weight(table: PackedRows, entry: int) -> int:
    return as_int(table.weights[as_index(entry >> ROW_SHIFT)]) if entry & WEIGHTED else 1


@inlined
def _minority_rows(
    table: PackedRows, scratch: Scratch, entries: Partition, votes: Votes, lane: int
) -> int:
    """Bound the violations of a skewed dependent from below, in one pass for LANES of them.

    A class must lose all its rows with the column's commonest value, or all the others.
    """
    balances, own, margins = scratch.balances, votes[lane // LANES], scratch.margins
    if scratch.known[_VOTES] != lane // LANES:
        scratch.known[_VOTES] = lane // LANES
        count, rows = as_int(0), 0
        _clear_marks(scratch, entries)
        # Each row waits for the last of its class, so one loop for both tasks saves time.
        for link in range(scratch.known[_LINKS]):
            count = _number_class(scratch, entries, link, count)
            later, number = scratch.links[0, link], scratch.classes[link]
            if number < len(balances) and later != scratch.links[1, link]:
                weight = _weight(table, entries[later])
                rows += weight
                add_votes(balances, number, own[as_index(entries[later] >> ROW_SHIFT)], weight)
        scratch.known[_CLASSES], count = count, min(count, len(balances))
        for number in range(count):
            weight = _weight(table, scratch.firsts[number])
            rows += weight
            add_votes(balances, number, own[as_index(scratch.firsts[number] >> ROW_SHIFT)], weight)
        for each in range(LANES):
            margins[each] = rows
        for number in range(count):
            for each in range(len(margins)):
                margins[each] -= abs(balances[number, each])
                balances[number, each] = 0
    return as_int(margins[lane % LANES] // 2)


@inlined
def _differing_pairs(
    table: PackedRows, scratch: Scratch, entries: Partition, column: int, skipped_code: int
) -> int:
    """Bound the violations from below: each of some disjoint pairs that differs must lose a row.

    All dependents share the pairs, and the loop over them vectorises.
    """
    if scratch.known[_PAIRS] < 0:
        scratch.known[_PAIRS] = _pair_rows(scratch, entries)
    count: int = scratch.known[_PAIRS]
    if column == len(table.fields) - 1:
        return count
    word, shift, mask = _field(table, column)
    words, bits, differing = scratch.pair_words, mask << shift, 0
    if scratch.known[_PAIR_WORD] != word:
        scratch.known[_PAIR_WORD] = word
        _compare(table, scratch, entries, scratch.pairs, count, word, skipped_code, words)
    for pair in range(count):
        change = words[0, pair] & bits
        differs = change != 0
        if skipped_code == 0:
            differs &= (words[1, pair] & bits != 0) & (words[1, pair] & bits != change)
        differing += differs
    return differing


@inlined
def _pair_rows(scratch: Scratch, entries: Partition) -> int:
    """Pair each class's first row with its second, its third with its fourth, and so on."""
    taken, count = scratch.marks, 0
    _clear_marks(scratch, entries)
    for link in range(scratch.known[_LINKS]):
        later, earlier = scratch.links[0, link], scratch.links[1, link]
        scratch.pairs[0, as_index(count)], scratch.pairs[1, as_index(count)] = later, earlier
        taken[later] = is_pair = as_int(taken[earlier]) ^ 1
        count += is_pair
    return count


@inlined
def _compare(
    table: PackedRows,
    scratch: Scratch,
    entries: Partition,
    pairs: Partition,
    count: int,
    word: int,
    skipped_code: int,
    out: Integers,
) -> None:
    """Note how a word differs within each pair. To tell skipped codes, note the earlier one too."""
    line, column = word % len(scratch.fetched), as_index(word)
    fetched, is_fetched = scratch.fetched[line], scratch.fetched_words[line] == word
    for pair in range(count):
        later, earlier = pairs[0, pair], pairs[1, pair]
        if is_fetched:
            left, right = fetched[later], fetched[earlier]
        else:
            left = table.words[as_index(entries[later] >> ROW_SHIFT), column]
            right = table.words[as_index(entries[earlier] >> ROW_SHIFT), column]
        out[0, pair] = left ^ right
        if skipped_code == 0:
            out[1, pair] = right


@inlined
def _count(
    table: PackedRows, scratch: Scratch, entries: Partition, work: Work, item: int, skipped: int
) -> None:
    """Add the linked classes to an item's sums, as if they were pure, then mend those that are not.

    Without slack, the first violation ends the count, and is the witness.
    """
    column, links = work.dependents[item], scratch.known[_LINKS]
    is_key = column == len(table.fields) - 1
    word, shift, mask = _field(table, column)
    if not work.slack[item] and _refute(table, scratch, entries, work, item, skipped):
        return
    _weigh_classes(table, scratch, entries)
    sums, rows, count = work.sums[item], scratch.known[_ROWS], scratch.known[_CLASSES]
    for total in (ROWS, MAJORITY, PURE):
        sums[total] += rows
    sums[CLASSES] += count
    if is_key:
        for number in range(count):
            size = as_int(scratch.sizes[number])
            work.slack[item] -= _mend(sums, size, size, as_int(1), size, as_int(1))
    elif work.slack[item] or skipped == 0:
        if scratch.known[_LINK_WORD] != word:
            scratch.known[_LINK_WORD] = word
            words = scratch.link_words
            _compare(table, scratch, entries, scratch.links, links, word, skipped, words)
        cuts = _cut_links(scratch, mask << shift, skipped)
        if skipped != 0:
            twos = _drop_classes_of_two(scratch, cuts)
            cuts -= twos
            work.slack[item] -= _mend(sums, as_int(2), as_int(2), as_int(1), as_int(2), twos)
        runs = _list_runs(table, scratch, entries, cuts, column)
        work.slack[item] -= _tally_runs(scratch, cuts, runs, skipped, sums)


@inlined
def _refute(
    table: PackedRows, scratch: Scratch, entries: Partition, work: Work, item: int, skipped: int
) -> bool:
    """Look for a link that violates the dependency, and say if there is one."""
    is_key = work.dependents[item] == len(table.fields) - 1
    word, shift, mask = _field(table, work.dependents[item])
    for link in range(scratch.known[_LINKS]):
        later = as_index(entries[scratch.links[0, link]] >> ROW_SHIFT)
        earlier = as_index(entries[scratch.links[1, link]] >> ROW_SHIFT)
        left = table.words[later, as_index(word)] >> shift & mask
        right = table.words[earlier, as_index(word)] >> shift & mask
        if is_key or (left != right and left != skipped and right != skipped):
            work.slack[item], work.witnesses[item, 0], work.witnesses[item, 1] = -1, later, earlier
            return True
    return False


@inlined
def _weigh_classes(table: PackedRows, scratch: Scratch, entries: Partition) -> None:
    """Count the rows of each class, and for each link those that come before its later row."""
    if scratch.known[_ROWS] < 0:
        sizes, rows = scratch.sizes, 0
        for number in range(_number_classes(scratch, entries)):
            sizes[number] = weight = _weight(table, scratch.firsts[number])
            rows += weight
        for link in range(scratch.known[_LINKS]):
            later, number = scratch.links[0, link], scratch.classes[link]
            weight = _weight(table, entries[later]) * (later != scratch.links[1, link])
            scratch.before[link] = sizes[number]
            sizes[number] += weight
            rows += weight
        scratch.known[_ROWS] = rows


@inlined
def _cut_links(scratch: Scratch, bits: int, skipped_code: int) -> int:
    """List the links whose rows differ, and the first link of a class that starts with a skip."""
    words, cuts, count, started = scratch.link_words, scratch.cuts, 0, 0
    for link in range(scratch.known[_LINKS]):
        cuts[as_index(count)] = link
        is_cut = words[0, link] & bits != 0
        if skipped_code == 0:
            is_first = scratch.classes[link] == started
            started += is_first
            is_cut |= is_first & (words[1, link] & bits == 0)
        count += is_cut
    return count


@inlined
def _drop_classes_of_two(scratch: Scratch, cuts: int) -> int:
    """Count and unlist the cuts in classes of two rows, which are common and all alike."""
    count = 0
    for cut in range(cuts):
        link = scratch.cuts[as_index(count)] = scratch.cuts[cut]
        count += scratch.sizes[scratch.classes[link]] != 2
    return cuts - count


@inlined
def _list_runs(
    table: PackedRows, scratch: Scratch, entries: Partition, cuts: int, column: int
) -> int:
    """List the runs of one code that the cuts leave, with each class's last run after the others.

    A run's key is its class and its code. Return the number of runs.
    """
    keys, lengths, tallies, runs = scratch.keys, scratch.lengths, scratch.tallies, cuts
    word, shift, mask = _field(table, column)
    for run in range(cuts):
        link = scratch.cuts[run]
        number, before = scratch.classes[link], scratch.before[link]
        row = entries[scratch.links[1, link]] >> ROW_SHIFT
        earlier = table.words[as_index(row), as_index(word)]
        keys[run] = as_int(number) << 32 | earlier >> shift & mask
        lengths[run] = before - tallies[number, _DONE]
        keys[as_index(runs)] = number
        runs += tallies[number, _DONE] == 0
        tallies[number, _DONE] = before
        tallies[number, _LAST_CODE] = (earlier ^ scratch.link_words[0, link]) >> shift & mask
    for place in range(runs - cuts):
        run = as_index(cuts + place)
        number = as_index(keys[run])
        keys[run] = keys[run] << 32 | tallies[number, _LAST_CODE]
        lengths[run] = scratch.sizes[number] - tallies[number, _DONE]
    return runs


@inlined
def _tally_runs(scratch: Scratch, cuts: int, runs: int, skipped_code: int, sums: Floats) -> int:
    """Add up the runs with equal keys, mend the sums, and return the violating rows."""
    keys, lengths, tallies = scratch.keys, scratch.lengths, scratch.tallies
    size, clock = _free_slots(scratch, runs)
    slots = scratch.slots[:size]
    for run in range(runs):
        previous = _previous(slots, keys, run, clock, clock, clock < 0)
        number = as_index(keys[run] >> 32)
        length = choose(keys[run] & (1 << 32) - 1 == skipped_code, 0, lengths[run])
        lengths[run] = 0
        lengths[run] = count = lengths[as_index(previous)] + length
        tallies[number, _SIZE] += length
        tallies[number, _MAJORITY] = max(tallies[number, _MAJORITY], count)
        tallies[number, _SQUARES] += length * (2 * count - length)
    violating = 0
    for place in range(runs - cuts):
        number = as_index(keys[as_index(cuts + place)] >> 32)
        own, whole = tallies[number], as_int(scratch.sizes[number])
        violating += _mend(sums, whole, own[_SIZE], own[_MAJORITY], own[_SQUARES], as_int(1))
        own[_DONE] = own[_SIZE] = own[_MAJORITY] = own[_SQUARES] = 0
    return violating


@inlined
def _mend(sums: Floats, whole: int, size: int, majority: int, squares: int, times: int) -> int:
    """Replace pure classes of `whole` rows by ones of `size`, and return their violating rows."""
    share = times * (majority != size) / max(size, 1)
    sums[ROWS] += times * (size - whole)
    sums[CLASSES] -= times * (size == 0)
    sums[SINGLES] += times * (size == 1)
    sums[MAJORITY] += times * (majority - whole)
    sums[PURE] += times * (size * (majority == size) - whole)
    sums[PDEP] += squares * share
    sums[R] += majority * majority * share
    sums[RN] += squares * share / max(size, 1)
    return times * (size - majority)
