"""Handwriting: pixels as columns, bytes that wrap round, and the curse of dimensionality."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.model_selection import train_test_split

from knnlib import KNNClassifier, datasets
from knnlib.exercises import Challenge, Function, Mistake, Question, Value, right, wrong

_GOAL = 0.96

Features = Callable[[np.ndarray], np.ndarray]


def pixel_distance(a: np.ndarray, b: np.ndarray) -> float:
    gaps = a.astype(float) - b.astype(float)
    return np.sqrt((gaps**2).sum())


def pixel_distance_as_given(a: np.ndarray, b: np.ndarray) -> float:
    gaps = (a - b).astype(float)
    return np.sqrt((gaps**2).sum())


def curse(rows: np.ndarray, queries: np.ndarray) -> float:
    distances = cdist(queries, rows)
    ratios = distances.min(axis=1) / distances.mean(axis=1)
    return ratios.mean()


def features(page: np.ndarray) -> np.ndarray:
    rows, columns = np.indices(page.shape)
    down = round(8 - np.average(rows, weights=page))
    across = round(8 - np.average(columns, weights=page))
    return np.roll(page, (down, across), axis=(0, 1)).ravel()


def _bytes(*pictures: list) -> tuple[np.ndarray, ...]:
    return tuple(np.array(picture, np.uint8) for picture in pictures)


def _page(pixels: np.ndarray, top: int, left: int) -> np.ndarray:
    return np.pad(pixels.reshape(8, 8).astype(float), [(top, 8 - top), (left, 8 - left)])


def _reads_anywhere(answer: Features) -> tuple[bool, str]:
    digits = datasets.load_digits()
    labels = digits.pop("digit").to_numpy()
    corners = np.random.default_rng(0).integers(0, 9, (len(digits), 2))
    pages = map(_page, digits.to_numpy(), *corners.T)
    rows = [np.ravel(answer(page)) for page in pages]
    if len(lengths := {len(row) for row in rows}) > 1:
        return False, f"Your rows have from {min(lengths)} to {max(lengths)} numbers."
    train, test, y_train, y_test = train_test_split(
        np.array(rows), labels, test_size=0.25, random_state=0, stratify=labels
    )
    accuracy = KNNClassifier(3).fit(train, y_train).score(test, y_test)
    return accuracy >= _GOAL, f"Three neighbours score {accuracy:.1%}. The goal is {_GOAL:.0%}."


def _lengths_vary(answer: Features) -> bool:
    pictures = datasets.load_digits().to_numpy()[:50, :-1]
    pages = (_page(pixels, number % 9, number // 9) for number, pixels in enumerate(pictures))
    return len({np.size(answer(page)) for page in pages}) > 1


def _moves_noticed(answer: Features) -> int:
    """Count the directions, of down and across, in which moving a digit changes its features."""
    pixels = datasets.load_digits().to_numpy()[2, :-1]
    home, *moved = (answer(_page(pixels, *corner)) for corner in [(2, 2), (6, 2), (2, 6)])
    return sum(not np.allclose(home, other) for other in moved)


EXERCISES = [
    Value(
        "negatives",
        "White on black",
        solution=6,
        mistakes=[
            Mistake(
                "A share for a count",
                0.987,
                "The question asks how many of the 450 pictures are misread.",
                when=lambda count: count % 1 != 0,
            ),
            Mistake(
                "Every pixel has changed",
                405,
                "Every pixel has changed, but the model sees only the gaps between pixels. Two "
                "were 3 and 5. What are they now, and what is their gap?",
                when=lambda count: count > 6,
            ),
            Mistake(
                "Something for nothing",
                0,
                "A negative holds no new information. Does it change any distance at all?",
                when=lambda count: count < 6,
            ),
        ],
        hints=[
            "Take one pixel from each of two pictures, say 3 and 5, and turn both into negatives.",
            "Their gap was -2 and is now 2. What does the distance do to a gap next?",
        ],
        reasoning=(
            "Each gap only changes its sign, and squaring removes that. So the distances are the "
            "same, and so are the neighbours and the six mistakes. The model does not even know "
            "which is ink and which is paper."
        ),
    ),
    Function(
        "pixel_distance",
        "The repair that came too late",
        solution=pixel_distance,
        starter=pixel_distance_as_given,
        tolerance=1e-3,
        cases=[
            _bytes([3], [5]),
            _bytes([200, 0], [0, 0]),
            _bytes([10, 40, 7], [40, 0, 7]),
            _bytes([0, 255, 255, 30], [255, 0, 250, 90]),
        ],
        mistakes=[
            Mistake(
                "Unsigned pixels wrapping round",
                lambda a, b: np.linalg.norm(np.abs(a - b)),
                "In bytes, 3 - 5 is already 254, and neither `abs` nor a later conversion can "
                "bring the sign back. Convert before you subtract.",
            ),
            Mistake(
                "Unsigned pixels wrapping round when squared",
                lambda a, b: np.sqrt(((a - b) ** 2).sum()),
                "The squares are still bytes, so any above 255 wraps round. Convert the pictures "
                "before doing any arithmetic.",
            ),
            Mistake(
                "Signed, but still too small",
                lambda a, b: np.sqrt(((a.astype(np.int16) - b) ** 2).sum()),
                "A 16-bit integer holds the gap, but not its square: 200 squared wraps round too. "
                "Use floats.",
            ),
            Mistake(
                "Forgotten square root",
                lambda a, b: pixel_distance(a, b) ** 2,
                "Nothing wraps now, but that is the distance squared.",
            ),
        ],
        hints=[
            "Which happens first in `(a - b).astype(float)`: the subtraction or the conversion?",
            "Convert `a` and `b` themselves, and subtract afterwards.",
        ],
        reasoning=(
            "The brackets make the subtraction happen in bytes, so the damage is done before the "
            "conversion. A quick test for any distance: swapping `a` and `b` must not change it."
        ),
    ),
    Function(
        "curse",
        "A curse meter",
        solution=curse,
        cases=[
            (np.array([[1.0], [3.0]]), np.array([[0.0]])),
            (np.array([[0.0], [4.0], [10.0]]), np.array([[1.0], [20.0]])),
            (np.array([[0.0, 0], [3, 4], [6, 8], [1, 7]]), np.array([[3.0, 0], [9, 9], [1, 6]])),
            (np.eye(5), np.array([[0.0, 0, 0, 0, 0], [2, 0, 1, 0, 0]])),
        ],
        mistakes=[
            Mistake(
                "The wrong axis",
                lambda rows, queries: curse(queries, rows),
                "That finds each row's nearest query. A query's distances run along `axis=1`.",
            ),
            Mistake(
                "One minimum for all",
                lambda rows, queries: (all_ := cdist(queries, rows)).min() / all_.mean(),
                "That is the single closest pair. Each query needs its own nearest row.",
            ),
            Mistake(
                "Averaged too soon",
                lambda rows, queries: (all_ := cdist(queries, rows)).min(1).mean() / all_.mean(),
                "That lets a remote query count for more. Divide for each query, then average.",
            ),
            Mistake(
                "Farthest for mean",
                lambda rows, queries: ((all_ := cdist(queries, rows)).min(1) / all_.max(1)).mean(),
                "A fair measure too, but one outlier can swing it. Divide by the mean distance.",
            ),
        ],
        hints=[
            "You want one minimum for each line of `distances`. Which axis runs along a line?",
            "Divide `distances.min(axis=1)` by the mean along the same axis.",
        ],
        reasoning=(
            "The ratio has no unit, so it can compare tables of any width, and it needs no labels. "
            "Try `curse(X_train, X_test)`, and later the same on the framed digits."
        ),
    ),
    Challenge(
        "anywhere",
        "Anywhere on the page",
        judge=_reads_anywhere,
        solution=features,
        mistakes=[
            Mistake(
                "Rows of different lengths",
                lambda page: page[:, page.any(axis=0)],
                "A distance needs the same columns in every row. If you crop to the ink, a thin "
                "digit gives fewer. Paste the crop into the corner of a blank page.",
                when=_lengths_vary,
            ),
            Mistake(
                "Position still counts",
                np.ravel,
                "The same digit gives different numbers when it moves. Find where the ink is, and "
                "bring it to a standard place.",
                when=lambda answer: _moves_noticed(answer) == 2,
            ),
            Mistake(
                "Lined up one way only",
                lambda page: page[page.any(axis=1).argmax() :][:8],
                "One direction is dealt with, but a move in the other still changes your numbers.",
                when=lambda answer: _moves_noticed(answer) == 1,
            ),
            Mistake(
                "The shape thrown out too",
                lambda page: np.sort(page.ravel()),
                "Position no longer matters, but too little is left to tell the digits apart. Keep "
                "more of how the ink is arranged.",
                when=lambda answer: _moves_noticed(answer) == 0,
            ),
        ],
        hints=[
            "Start with `page.ravel()` to see the trouble. Then make a moved digit give the same "
            "row.",
            "`np.nonzero(page)` gives the rows and the columns that hold ink. Where is their "
            "middle?",
            "`np.roll(page, (down, across), axis=(0, 1))` moves a picture. Move the middle of the "
            "ink to the middle of the page.",
        ],
        reasoning=(
            "Moving the ink's centre of mass to the middle gives the same row wherever the digit "
            "began. Pushing it into a corner works too. One fact about the problem, built into the "
            "features, does the work of 81 shifted copies of every training row."
        ),
    ),
]

QUIZ = [
    Question(
        "You enlarge every picture by turning each pixel into a block of 4 by 4 equal pixels, so "
        "there are 1,024 columns. What happens to KNN's accuracy?",
        [
            wrong(
                "It falls: that is the curse of dimensionality",
                "The curse comes from columns that vary separately. These are copies.",
            ),
            right(
                "Nothing",
                "Every distance is multiplied by 4, so the neighbours are the same. The intrinsic "
                "dimension has not changed.",
            ),
            wrong("It rises: the pictures are sharper", "They are larger, with no new detail."),
        ],
    ),
    Question(
        "You keep all 64 components of a PCA of the digits. What does that do to the neighbours?",
        [
            right(
                "Nothing",
                "With every component kept, PCA only shifts and turns the space, which changes no "
                "Euclidean distance. The cure lies in dropping components.",
            ),
            wrong(
                "It removes the noise",
                "The noise is gathered in the later components, and you have kept them.",
            ),
            wrong(
                "It gives every direction an equal say",
                "That would take a further step, dividing each component by its spread.",
            ),
        ],
    ),
    Question(
        "A table has 200 rows and 1,000 columns of pure noise. You fit LDA on all of it, then "
        "cross-validate KNN on LDA's output. What do you see?",
        [
            wrong(
                "A score at the level of guessing",
                "That is the truth, and LDA inside the pipeline would report it.",
            ),
            wrong(
                "An error, as there is nothing to learn",
                "Nothing tells the software that the columns are noise.",
            ),
            right(
                "A score well above guessing, and false",
                "Among so many columns, some sums separate any labels by luck, and LDA chose them "
                "with the held-out labels in view.",
            ),
        ],
    ),
    Question(
        "The faint columns of your table hold the signal and the loud ones are noise, but you do "
        "not know that. Which step is most likely to make KNN worse?",
        [
            wrong("Standardising", "That helps here, by taking away the noise's extra say."),
            right(
                "Keeping the first few components of a PCA",
                "PCA never sees the labels. It keeps the loud columns and drops the signal.",
            ),
            wrong("A learned metric", "It uses the labels, so it can favour the faint columns."),
        ],
    ),
]
