"""Fast search: gaps, pruning without missing, and columns that suit a tree."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.decomposition import PCA

from knnlib import KNNClassifier, datasets
from knnlib.exercises import Challenge, Function, Mistake, Question, Value, right, wrong
from knnlib.scratch.trees import Node, kd_tree, search

MOST_MEASUREMENTS, LEAST_ACCURACY = 250, 0.95


def quick_distance(node: Node, query: np.ndarray) -> float:
    if not node.halves:
        return np.linalg.norm(node.points - query, axis=1).min()
    near, far = sorted(node.halves, key=lambda half: half.shape.gap(query))
    best = quick_distance(near, query)
    if far.shape.gap(query) < best:
        best = min(best, quick_distance(far, query))
    return best


def quick_distance_as_given(node: Node, query: np.ndarray) -> float:
    if not node.halves:
        return np.linalg.norm(node.points - query, axis=1).min()
    near, far = sorted(node.halves, key=lambda half: half.shape.gap(query))
    best = quick_distance(near, query)
    if far.shape.gap(query) == 0:
        best = min(best, quick_distance(far, query))
    return best


def _searcher(opens: Callable[[float, float], bool], keeps: Callable = min) -> Callable:
    """Return a search that opens the far half if ``opens(gap, best)``."""

    def distance(node: Node, query: np.ndarray) -> float:
        if not node.halves:
            return np.linalg.norm(node.points - query, axis=1).min()
        near, far = sorted(node.halves, key=lambda half: half.shape.gap(query))
        best = distance(near, query)
        return keeps(best, distance(far, query)) if opens(far.shape.gap(query), best) else best

    return distance


@dataclass
class _Watched:
    """A node that notes each leaf whose points are read."""

    node: Node
    opened: set[Node] = field(default_factory=set)

    def __getattr__(self, name: str) -> Any:
        if name == "halves":
            return [_Watched(half, self.opened) for half in self.node.halves]
        if name == "points":
            self.opened.update(self.node.level())
        return getattr(self.node, name)


def _try_search(answer: Callable, points: list, query: list) -> dict[str, Any]:
    tree = _Watched(kd_tree(points, leaf_size=2))
    distance = answer(tree, np.array(query, dtype=float))
    return {"distance": distance, "skips a leaf": len(tree.opened) < len(tree.node.level())}


def ball_gap(query: np.ndarray, centre: np.ndarray, radius: float) -> float:
    to_centre = float(np.linalg.norm(query - centre))
    return max(0, to_centre - radius)


def better_columns(known: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    pca = PCA(n_components=10).fit(known)
    return pca.transform(known), pca.transform(new)


def _measure(prepare: Callable) -> tuple[float, float]:
    """Return the mean measurements of a search on the prepared digits, and its accuracy."""
    digits = datasets.load_digits().sample(frac=1, random_state=0)
    labels, pixels = digits.pop("digit").to_numpy(), digits.to_numpy(dtype=float)
    known, new = (np.asarray(part) for part in prepare(pixels[200:], pixels[:200]))
    accuracy = KNNClassifier(1).fit(known, labels[200:]).score(new, labels[:200])
    tree = kd_tree(known)
    searches = [search(tree, query) for query in new]
    return float(np.mean([found.n_points + found.n_shapes for found in searches])), accuracy


def _judge_columns(prepare: Callable) -> tuple[bool, str]:
    work, accuracy = _measure(prepare)
    finding = f"A search makes {work:.0f} measurements, and {accuracy:.1%} of the digits are right."
    return work <= MOST_MEASUREMENTS and accuracy >= LEAST_ACCURACY, finding


def _projector(n_columns: int) -> Callable:
    return lambda known, new: map(PCA(n_columns).fit(known).transform, (known, new))


def _fits_twice(prepare: Callable) -> bool:
    """Whether the same rows get other columns when they are new than when they are known."""
    rows = datasets.load_digits().drop(columns="digit").to_numpy(dtype=float)
    known, new = (np.asarray(part) for part in prepare(rows.copy(), rows[:200].copy()))
    return not np.allclose(known[:200], new, atol=1e-3)


EXERCISES = [
    Value(
        "which_boxes",
        "Which boxes must be opened?",
        solution={"B", "D"},
        mistakes=[
            Mistake(
                "Corners only",
                {"D"},
                "One box has all its corners far away, but a side that passes close to the query.",
            ),
            Mistake(
                "One column at a time",
                {"A", "B", "D"},
                "One box is within 5 across and within 5 up, but not along the diagonal.",
            ),
            Mistake(
                "Letters in one string",
                "A, C",
                'Give each letter its own quotes, as in `["A", "C"]`.',
                when=lambda answer: isinstance(answer, str),
            ),
        ],
        hints=[
            "Draw a circle of radius 5 round the query. Which boxes does it cut into?",
            "The nearest spots of A and B are (4, 4) and (3, 0). Find those of C and D.",
        ],
        reasoning="The gaps are 5.66 for A, 3 for B, 6 for C and 3.61 for D, so only B and D "
        "could hold a point nearer than 5. They may not: a gap only says what is possible.",
    ),
    Function(
        "quick_distance",
        "A search in a hurry",
        solution=quick_distance,
        starter=quick_distance_as_given,
        run=_try_search,
        cases=[
            ([[0, 0], [4, 6], [6, 0], [9, 0]], [4, 0]),
            ([[0, 0], [1, 1], [8, 0], [9, 1]], [0, 1]),
            ([[0, 0], [4, 1], [5, 7], [9, 0]], [4, 3]),
            ([[-9, 4], [1, -4], [4, 3], [9, 0]], [3, 0]),
            ([[0, 0], [4, 6], [6, 0], [9, 0], [30, 0], [31, 5], [40, 1], [45, 2]], [4, 0]),
            ([[0, 1], [3, 9], [4, 2], [8, 1], [20, 9], [22, 0], [27, 8], [35, 3]], [21, 5]),
        ],
        mistakes=[
            Mistake(
                "Nothing pruned",
                _searcher(lambda gap, best: True),
                "The distance is right, but you open every leaf, which is a slow scan. Open the "
                "far half only if its gap leaves room for a better point.",
            ),
            Mistake(
                "Comparison reversed",
                _searcher(lambda gap, best: gap > best),
                "You open the far half just when it cannot win. A small gap is the promising one.",
            ),
            Mistake(
                "Best so far forgotten",
                _searcher(lambda gap, best: gap < best, keeps=lambda best, other: other),
                "A small gap means that the far half could hold a better point, not that it does. "
                "Keep the smaller of the two distances.",
            ),
        ],
        hints=[
            "`far` is opened only when the query is inside it. When else could it hold the winner?",
            "In the picture, a box is dashed when the circle cuts it. Its radius is `best`.",
        ],
        reasoning="The nearest box need not hold the nearest point, since its points may all be "
        "at its far end. So after the near half, look at the other whenever its gap is under the "
        "best distance. Most compiled kd-trees search in just this way.",
    ),
    Function(
        "ball_gap",
        "The gap of a ball",
        solution=ball_gap,
        cases=[
            (np.array([5.0]), np.array([0.0]), 2),
            (np.array([4.0, 6.0]), np.array([1.0, 2.0]), 1.5),
            (np.array([1.0, 1.0]), np.array([1.0, 2.0]), 3),
            (np.array([0.0, 0.0, 0.0]), np.array([2.0, -3.0, 6.0]), 4),
        ],
        mistakes=[
            Mistake(
                "Radius forgotten",
                lambda query, centre, radius: np.linalg.norm(query - centre),
                "That is the way to the centre. A point on the near side is closer, and a gap "
                "that is too large makes the search miss it.",
            ),
            Mistake(
                "Negative inside",
                lambda query, centre, radius: np.linalg.norm(query - centre) - radius,
                "Right from outside. From inside, you are already there: the gap is 0.",
            ),
            Mistake(
                "Distance to the surface",
                lambda query, centre, radius: abs(np.linalg.norm(query - centre) - radius),
                "The ball is solid. From inside, a point could be exactly where the query is.",
            ),
        ],
        hints=[
            "Walk straight from the query towards the centre. How far short of it do you "
            "enter the ball?",
            "Subtract the radius from the distance to the centre, and never go below 0.",
        ],
        reasoning="The way to the centre through any point of the ball is a detour, and its "
        "second leg is at most the radius. So the first leg is at least the distance to the "
        "centre minus the radius. That is the triangle inequality at work.",
    ),
    Challenge(
        "better_columns",
        "Help the tree",
        judge=_judge_columns,
        solution=better_columns,
        mistakes=[
            Mistake(
                "Fitted twice",
                lambda known, new: (PCA(10).fit_transform(known), PCA(10).fit_transform(new)),
                "The two tables have different columns, so distances between them mean nothing. "
                "Fit once, on the known digits, and transform both.",
                when=_fits_twice,
            ),
            Mistake(
                "Too much thrown away",
                _projector(3),
                "Different digits have been squashed together. Keep more of what tells them apart.",
                when=lambda prepare: _measure(prepare)[1] < LEAST_ACCURACY,
            ),
            Mistake(
                "Still too wide",
                _projector(30),
                "The digits are told apart well, but the tree prunes too little. Keep less.",
                when=lambda prepare: _measure(prepare)[0] > MOST_MEASUREMENTS,
            ),
        ],
        hints=[
            "PCA makes a few new columns that point along the ways in which the rows vary most.",
            "Fit `sklearn.decomposition.PCA` on `known`, transform both tables, and try a few "
            "values of `n_components`.",
        ],
        reasoning="PCA helps twice. It turns the table so that its spread lies along the first "
        "few columns, where upright boxes fit it well. And it drops the rest, which shrinks the "
        "circle. The search is exact in the new columns, and approximate in the old.",
    ),
]

QUIZ = [
    Question(
        "How often does a kd-tree search return a point that is not the nearest?",
        [
            wrong(
                "When the query is near the edge of its box",
                "That would fool a search that opened one leaf. This one goes on to open every "
                "box that the circle touches.",
            ),
            wrong(
                "More and more often as columns are added",
                "Columns make it slow, because it opens more boxes. They never make it wrong.",
            ),
            right("Never", "It skips a box only when the gap proves that nothing inside can win."),
        ],
    ),
    Question(
        "A map grows from one million points to two million. What happens to a tree search?",
        [
            right(
                "It makes a few more measurements",
                "There is one more level to go down. The leaves are smaller, but so is the circle.",
            ),
            wrong("It takes twice as long", "A scan does. Building the tree takes a little more."),
            wrong(
                "It gets faster, since the nearest point is nearer",
                "The circle does shrink, but the boxes shrink with it.",
            ),
        ],
    ),
    Question(
        "A hundred thermometers in one greenhouse are read every minute for a year. Will a tree "
        "help to find the minute most like this one?",
        [
            wrong(
                "No: a hundred columns is far too many",
                "It would be if they varied independently. These rise and fall together.",
            ),
            right(
                "It may well, because the columns move together",
                "The rows vary in only a few ways, so the intrinsic dimension is low. The "
                "thermometers' own noise works against you, so measure it.",
            ),
            wrong(
                "Yes: with that many rows, a tree always wins",
                "With a hundred independent columns, no table on Earth has enough rows.",
            ),
        ],
    ),
    Question(
        "Our search stops when a gap equals the best distance. What could it overlook?",
        [
            wrong("A nearer point", "Nothing in a box is nearer than its gap."),
            right(
                "A point that ties with the best",
                "That is harmless for a distance, but not for a vote. To share a vote fairly, "
                "knnlib's trees must find every tied point.",
            ),
            wrong(
                "Nothing at all",
                "A point on the very edge of that box would be exactly as near as the best.",
            ),
        ],
    ),
]
