"""A priority queue of numbered items. It is written out because compiled code cannot allocate."""

import numpy as np

from rlx.kernel import Compiled, Rows, positions
from rlx.kernel.row import find

EMPTY = -1
BRANCHES = 8  # a row of so many fills a register


class PriorityQueue(Compiled):
    """A tree whose leaves are the items' priorities, and in which each entry bounds those below it.

    Entries are numbered row by row, and entry i has row i + 1 below it. Priorities change far more often
    than an item is taken, so `put` only ever raises the bounds, and `pop` tightens those that it meets.
    """

    def __init__(self, items: int) -> None:
        inner_rows, width = 0, BRANCHES
        while width < items:
            inner_rows, width = inner_rows + width // BRANCHES, width * BRANCHES
        self.first_leaf = BRANCHES * inner_rows
        self.tree = Rows(np.zeros((inner_rows + -(-items // BRANCHES), BRANCHES)))

    def put(self, item: int, priority: float) -> None:
        """Add an item, or change its priority. A priority of 0 removes it."""
        row, lane = _place(self.first_leaf + item)
        self.tree[row, lane] = priority
        while row > 0:
            row, lane = _place(row - 1)
            self.tree[row, lane] = max(self.tree[row, lane], priority)

    def promote(self, item: int, priority: float) -> None:
        """Like `put`, but an item that has a higher priority keeps it."""
        row, lane = _place(self.first_leaf + item)
        self.put(item, max(self.tree[row, lane], priority))

    def pop(self) -> int:
        """Remove the item with the highest priority, or the first of several. EMPTY if there is none."""
        while (bound := self.tree[0].max()) > 0:
            row, lane = 0, find(self.tree[0], bound)
            while lane >= 0 and BRANCHES * row < self.first_leaf:
                row = BRANCHES * row + lane + 1
                lane = find(self.tree[row], bound)
            self._tighten(row, lane)
            if lane >= 0:
                return BRANCHES * row + lane - self.first_leaf
        return EMPTY

    def _tighten(self, row: int, cleared: int) -> None:
        """Clear a lane of a row, unless that is -1, and make the bounds above it exact."""
        highest = self._highest_beside(row, cleared)
        if cleared >= 0:
            self.tree[row, cleared] = 0.0
        while row > 0:
            row, lane = _place(row - 1)
            beside = self._highest_beside(row, lane)
            self.tree[row, lane], highest = highest, max(highest, beside)

    def _highest_beside(self, row: int, lane: int) -> float:
        """Read before the lane is stored to, as a CPU stalls on reading a row just after that."""
        entries = self.tree[row]
        return np.where(positions(entries) == lane, 0.0, entries).max()


def _place(entry: int) -> tuple[int, int]:
    return entry >> 3, entry & (BRANCHES - 1)
