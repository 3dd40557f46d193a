"""Regression: averages, weights, a score, and the edge of the data."""

from collections.abc import Callable

import numpy as np
from sklearn.linear_model import LinearRegression

from knnlib import KNNRegressor
from knnlib.exercises import Challenge, Function, Mistake, Question, Value, right, wrong

_INSIDE_LIMIT, _BEYOND_LIMIT = 0.5, 3


def weighted_mean(distances: np.ndarray, targets: np.ndarray) -> float:
    if (distances == 0).any():
        return targets[distances == 0].mean()
    weights = 1 / distances
    return (weights * targets).sum() / weights.sum()


def _weighting(formula: Callable) -> Callable:
    """Return an answer that treats exact matches rightly, and otherwise uses the formula."""
    return lambda distances, targets: (
        formula(distances, targets) if distances.all() else weighted_mean(distances, targets)
    )


def _first_match_only(distances: np.ndarray, targets: np.ndarray) -> float:
    return weighted_mean(distances, targets) if distances.all() else targets[distances.argmin()]


def rmse(actual: np.ndarray, predicted: np.ndarray) -> float:
    misses = predicted - actual
    return np.sqrt((misses**2).mean())


def rmse_as_given(actual: np.ndarray, predicted: np.ndarray) -> float:
    misses = predicted - actual
    return np.sqrt(misses.mean() ** 2)


def forecast(X: np.ndarray, y: np.ndarray, queries: np.ndarray) -> np.ndarray:
    line = LinearRegression().fit(X, y)
    neighbours = KNNRegressor(3).fit(X, y - line.predict(X))
    return line.predict(queries) + neighbours.predict(queries)


def _forecast_errors(answer: Callable) -> np.ndarray:
    """Return the worst RMSE inside the training range, and beyond it, over three waves."""
    known = np.linspace(0, 20, 101)
    inside, beyond = np.linspace(0.5, 19.5, 40), np.array([-15, -10, -5, 25, 30, 35])
    errors = []
    for slope, start in (2, 0), (-1.5, 40), (3, -7):
        y, *truths = (start + slope * x + 2 * np.sin(x) for x in (known, inside, beyond))
        errors.append(
            [
                rmse(truth, np.reshape(answer(known[:, None].copy(), y.copy(), x[:, None]), len(x)))
                for x, truth in zip((inside, beyond), truths, strict=True)
            ]
        )
    return np.max(errors, axis=0)


def _judge_forecast(answer: Callable) -> tuple[bool, str]:
    inside, beyond = _forecast_errors(answer)
    return inside < _INSIDE_LIMIT and beyond < _BEYOND_LIMIT, (
        f"At worst your RMSE is {inside:.2f} inside the training range (the aim is under "
        f"{_INSIDE_LIMIT}) and {beyond:.2f} beyond it (the aim is under {_BEYOND_LIMIT})."
    )


def _meets(answer: Callable) -> list[bool]:
    return (_forecast_errors(answer) < (_INSIDE_LIMIT, _BEYOND_LIMIT)).tolist()


def _line_plus_neighbours(X: np.ndarray, y: np.ndarray, queries: np.ndarray) -> np.ndarray:
    line, neighbours = LinearRegression().fit(X, y), KNNRegressor(3).fit(X, y)
    return line.predict(queries) + neighbours.predict(queries)


def _arrays(*lists: list[float]) -> tuple[np.ndarray, ...]:
    return tuple(np.array(values, dtype=float) for values in lists)


EXERCISES = [
    Value(
        "six_neighbours",
        "Six opinions",
        solution=63.5,
        tolerance=0.05,
        mistakes=[
            Mistake("Median for mean", 59.5, "That is the middle of the six. Take their mean."),
            Mistake("Not divided", 381, "That is the six of them on the scales together."),
            Mistake("k off by one", 65.2, "That is the mean of the nearest five."),
        ],
        hints=[
            "The table is sorted by distance, and shows just the six nearest.",
            "Add up their weights and divide by 6. The distances play no further part.",
        ],
        reasoning="The six nearest weigh 60, 72, 59, 58, 77 and 55 kg, and their mean is 63.5. "
        "Distance decided who was asked, but the sixth counts as much as the first.",
    ),
    Function(
        "weighted_mean",
        "Let the nearest speak loudest",
        solution=weighted_mean,
        cases=[
            _arrays([1, 3], [10, 30]),
            _arrays([2, 2, 2], [5, 6, 10]),
            _arrays([0.5, 1, 4, 8], [-3, 7, 20, 1]),
            _arrays([0, 0, 5], [10, 30, 90]),
        ],
        mistakes=[
            Mistake(
                "Farthest for nearest",
                _weighting(lambda distances, targets: np.average(targets, weights=distances)),
                "Your farthest neighbour counts most. A weight should shrink with distance.",
            ),
            Mistake(
                "Divided by k",
                _weighting(lambda distances, targets: (targets / distances).mean()),
                "A plain mean divides by k because its k weights are each 1. Divide by the total "
                "of your weights.",
            ),
            Mistake(
                "Not divided",
                _weighting(lambda distances, targets: (targets / distances).sum()),
                "That is a weighted total. If every target is 10, the answer must be 10.",
            ),
            Mistake(
                "Only the first exact match",
                _first_match_only,
                "Several rows can be at distance 0, and none is better than another.",
            ),
            Mistake(
                "Exact matches diluted",
                lambda d, targets: weighted_mean(d, targets) if d.all() else targets.mean(),
                "When some neighbours are at distance 0, leave the others out of the mean.",
            ),
        ],
        hints=[
            "`targets[distances == 0]` picks out the exact matches.",
            "Each weight is 1 over the distance. Multiply the targets by the weights and add up.",
            "Last, divide by `weights.sum()`.",
        ],
        reasoning="Dividing by the total weight makes the weights add up to 1, so the answer "
        "lies between the smallest target and the largest. As a distance nears 0 its weight "
        "swamps all others, so letting only exact matches count is the natural last step.",
    ),
    Function(
        "rmse",
        "A score that is too good",
        solution=rmse,
        starter=rmse_as_given,
        cases=[
            _arrays([20, 30], [25, 25]),
            _arrays([10, 10, 10], [11, 10, 17]),
            _arrays([18, 24, 31, 40], [20, 21, 31, 34]),
        ],
        mistakes=[
            Mistake(
                "Forgotten square root",
                lambda actual, predicted: ((predicted - actual) ** 2).mean(),
                "That is the mean squared error, in squared units.",
            ),
            Mistake(
                "Absolute for squared",
                lambda actual, predicted: np.abs(predicted - actual).mean(),
                "That is the mean absolute error: a fair score, but another one. The root of "
                "each square is not the root of their mean.",
            ),
            Mistake(
                "Total for mean",
                lambda actual, predicted: np.linalg.norm(predicted - actual),
                "Your score grows with the number of rows. Take the mean of the squares.",
            ),
        ],
        hints=[
            "Try misses of +5 and −5 by hand, one step at a time.",
            "Read the name backwards for the order of the steps: error, square, mean, root.",
        ],
        reasoning="Averaging first lets a guess that is too high cancel one that is too low. "
        "Squaring first makes every miss count, and the root brings back the target's units.",
    ),
    Value(
        "far_away",
        "A long way from home",
        solution=94 / 3,
        tolerance=0.05,
        mistakes=[
            Mistake("The rule, not the model", 101, "That is the truth. KNN never saw the rule."),
            Mistake("One neighbour", 35, "That is the nearest row alone, and k is 3."),
            Mistake("Mean of all rows", 21.5, "However far off they are, only three rows count."),
            Mistake("Features averaged", 91 / 3, "The right rows. Average their y, not their x."),
            Mistake("Median for mean", 31, "That is the middle target. Give their mean, to 0.1."),
        ],
        hints=[
            "Which three values of x are nearest to 100?",
            "They are 34, 30 and 27. Average their targets, not the values of x.",
        ],
        reasoning="The three nearest rows are the three largest, with targets 35, 31 and 28, so "
        "the answer is 31.33. It would be the same at x = 1,000,000.",
    ),
    Challenge(
        "forecast",
        "The best of both",
        judge=_judge_forecast,
        solution=forecast,
        mistakes=[
            Mistake(
                "Flat beyond the data",
                lambda X, y, queries: KNNRegressor(3).fit(X, y).predict(queries),
                "You follow the waves, but not the slope past the last row. Something other than "
                "neighbours has to carry the slope.",
                when=lambda answer: _meets(answer) == [True, False],
            ),
            Mistake(
                "Waves missed",
                lambda X, y, queries: LinearRegression().fit(X, y).predict(queries),
                "You follow the slope, but not the waves. Ask the neighbours what is left over.",
                when=lambda answer: _meets(answer) == [False, True],
            ),
            Mistake(
                "Slope counted twice",
                _line_plus_neighbours,
                "Each model predicts all of y, so together they give double. The second should "
                "predict only what the first one misses.",
                when=lambda answer: _forecast_errors(lambda *data: answer(*data) / 2)[0] < 2,
            ),
        ],
        hints=[
            "Use two models. Which is good at the slope, and which at the waves?",
            "Fit the line first. What does `y - line.predict(X)` look like?",
            "Fit a `KNNRegressor` to those leftovers, and add its predictions to the line's.",
        ],
        reasoning="The line carries the trend, and the neighbours correct it wherever there are "
        "neighbours to ask. What a model misses is called its residual, and fitting a second "
        "model to the residuals is a trick worth keeping. Beyond the data you are still trusting "
        "that the trend goes on: here it does, and for the cars it did not.",
    ),
]

QUIZ = [
    Question(
        "Five neighbouring houses sold for 200, 210, 220, 230 and 2,000 thousand. You will be "
        "judged by the size of your miss, not its square. What do you predict?",
        [
            wrong(
                "572, the mean",
                "The mean is best for squared misses. Here one mansion drags it far from all five.",
            ),
            right(
                "220, the median",
                "Move away from the middle value and you leave more neighbours than you approach.",
            ),
            wrong("1,100, halfway between the extremes", "That makes the worst miss smallest."),
        ],
    ),
    Question(
        'With `weights="distance"` and k = 20, the training RMSE is 0. What have you learned?',
        [
            wrong("That 20 is the best k", "Every k gives the same 0."),
            wrong("That the targets have no noise", "Random targets would also score 0."),
            right(
                "Nothing about new rows",
                "Each training row is at distance 0 from itself, and so takes all the weight. "
                "Only held-out rows can judge this model.",
            ),
        ],
    ),
    Question(
        "The training cars do between 9 and 46.6 mpg. What can a KNN regressor predict for a new "
        "car?",
        [
            right(
                "Only values from 9 to 46.6",
                "A mean or a median of some targets, weighted or not, lies between the smallest "
                "of them and the largest.",
            ),
            wrong(
                "Only values that some training car has", "True of k = 1, but means fall between."
            ),
            wrong(
                "Anything, if it uses distance weights",
                "Weights move the answer towards one neighbour, never past it.",
            ),
        ],
    ),
    Question(
        "You change the target from miles per gallon to kilometres per gallon. What happens to "
        "the neighbours?",
        [
            wrong(
                "They change, unless you standardise the target",
                "Units matter for the features, which make up the distance. The target does not.",
            ),
            right(
                "They stay the same",
                "Neighbours are found from the features alone. The predictions and the RMSE are "
                "simply converted to the new unit.",
            ),
            wrong("They move farther away", "The distances never involved the target."),
        ],
    ),
]
