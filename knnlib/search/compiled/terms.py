"""Each metric's rough formula, on vectors. A kernel is compiled once for each class that it meets.

A rough total is a distance before its final root: it ranks points in the same order.
"""

from typing import Any, NamedTuple

from knnlib.search.compiled.lanes import Lanes, traced


class Absolutes(NamedTuple):
    """Manhattan, and the pattern for the rest. ``p`` is the power and ``root`` its inverse."""

    p: Any
    root: Any

    def add(self, total: Lanes, gap: Lanes, cap: Any) -> Lanes:
        """Add one column's difference to the total."""
        return total + abs(gap)

    def add_pair(self, total: Lanes, column: Lanes, value: Any, cap: Any) -> Lanes:
        return self.add(total, column - value, cap)

    def finish(self, total: Lanes, steps: Lanes, lengths: Lanes, step: Any) -> Lanes:
        return total

    def to_distance(self, total: Lanes) -> Lanes:
        return total


class Squares(Absolutes):
    def add(self, total: Lanes, gap: Lanes, cap: Any) -> Lanes:
        return total + gap * gap

    def to_distance(self, total: Lanes) -> Lanes:
        return total.sqrt()


class Products(Absolutes):
    """Euclidean as |x|² - 2q·x: half the arithmetic of ``Squares``, and a wider error."""

    def add_pair(self, total: Lanes, column: Lanes, value: Any, cap: Any) -> Lanes:
        return total + column * value


class PackedProducts(Absolutes):
    """The same in whole numbers, two columns at a time. Each row has its own size of step."""

    def add_pair(self, total: Lanes, column: Lanes, value: Any, cap: Any) -> Lanes:
        return total.plus_pair_products(column, value)

    def finish(self, total: Lanes, steps: Lanes, lengths: Lanes, step: Any) -> Lanes:
        return lengths + total.from_int32() * (steps * step)


class Maxima(Absolutes):
    def add(self, total: Lanes, gap: Lanes, cap: Any) -> Lanes:
        return abs(gap).at_least(total)


class Powers(Absolutes):
    def add(self, total: Lanes, gap: Lanes, cap: Any) -> Lanes:
        return total + abs(gap) ** self.p

    def to_distance(self, total: Lanes) -> Lanes:
        return total**self.root


class Mismatches(Absolutes):
    def add_pair(self, total: Lanes, column: Lanes, value: Any, cap: Any) -> Lanes:
        return (total + 1).where(column.test("!=", value), total)


class GappyAbsolutes(Absolutes):
    """Adds nothing for a missing cell. The kernel then divides by the ``Shared`` count."""

    def add(self, total: Lanes, gap: Lanes, cap: Any) -> Lanes:
        return total + abs(gap).at_least(0).at_most(cap)


class GappySquares(GappyAbsolutes):
    def add(self, total: Lanes, gap: Lanes, cap: Any) -> Lanes:
        return total + (gap * gap).at_least(0).at_most(cap)


class Shared(Absolutes):
    def add_pair(self, total: Lanes, column: Lanes, value: Any, cap: Any) -> Lanes:
        return (total + 1).where(column.test("ord", value), total)


@traced()
def add_column(term: Absolutes, total: Lanes, column: Lanes, value: Any, cap: Any) -> Lanes:
    return term.add_pair(total, column, value, cap)


@traced()
def finish(term: Absolutes, total: Lanes, steps: Lanes, lengths: Lanes, step: Any) -> Lanes:
    return term.finish(total, steps, lengths, step)


@traced()
def add_box_gap(term: Absolutes, total: Lanes, low: Lanes, high: Lanes, value: Any) -> Lanes:
    """Add how far a value lies outside each box's side."""
    return term.add(total, low.at_least(value).at_most(high) - value, None)


@traced()
def ball_gap(term: Absolutes, to_centre: Lanes, minus_radius: Lanes, shrink: Any) -> Lanes:
    """Return the total for a point on the near side of each ball."""
    gap = (term.to_distance(to_centre.at_most(3e38)) * shrink + minus_radius).at_least(0)
    return term.add(gap.at_most(0), gap, None)


@traced()
def mean_over(total: Lanes, count: Lanes, if_none: Any) -> Lanes:
    return (total / count).where(count.test(">", 0), if_none)
