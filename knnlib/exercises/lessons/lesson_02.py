"""The iris recipe: a fair test, and how much of a score is luck."""

import math
from collections import Counter
from numbers import Integral
from typing import Any

import numpy as np

from knnlib import KNNClassifier, datasets
from knnlib.exercises import (
    Challenge,
    Computed,
    Function,
    Mistake,
    Question,
    Value,
    right,
    wrong,
)


def predict(train: list, query: list[float], k: int) -> str:
    ranked = sorted(train, key=lambda flower: math.dist(flower[0], query))
    return Counter(species for _, species in ranked[:k]).most_common(1)[0][0]


def share_found(truth: list[str], predictions: list[str], species: str) -> float:
    pairs = zip(truth, predictions, strict=True)
    guesses = [guess for actual, guess in pairs if actual == species]
    return guesses.count(species) / len(guesses)


def leave_one_out(flowers: list, k: int) -> int:
    right_answers = 0
    for position, (measurements, species) in enumerate(flowers):
        others = flowers[:position] + flowers[position + 1 :]
        right_answers += predict(others, measurements, k) == species
    return right_answers


def leave_one_out_as_given(flowers: list, k: int) -> int:
    right_answers = 0
    for position, (measurements, species) in enumerate(flowers):
        others = flowers[:position] + flowers[position:]
        right_answers += predict(others, measurements, k) == species
    return right_answers


def right_out_of_38(seed: int, k: int) -> int:
    shuffled = datasets.load_iris().sample(frac=1, random_state=seed).to_numpy()
    X, y = shuffled[:, :4].astype(float), shuffled[:, 4]
    model = KNNClassifier(k, ties="first").fit(X[:112], y[:112])
    return int((model.predict(X[112:]) == y[112:]).sum())


def first_seed_that_flatters_one_neighbour() -> int:
    seed = 0
    while right_out_of_38(seed, k=1) - right_out_of_38(seed, k=5) < 2:
        seed += 1
    return seed


def _judge_seed(seed: Any) -> tuple[bool, str]:
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**32:
        return False, "Give one seed: a whole number, from 0 to about four thousand million."
    one, five = (right_out_of_38(int(seed), k) for k in (1, 5))
    return one - five >= 2, f"With seed {seed}, k = 1 gets {one} right and k = 5 gets {five}."


def _lead(seed: int) -> int:
    return right_out_of_38(int(seed), 1) - right_out_of_38(int(seed), 5)


def _scored_against(others: Any) -> Any:
    """Make a leave-one-out count whose voters are ``others(flowers, position)``."""
    return lambda flowers, k: sum(
        predict(others(flowers, position), measurements, k) == species
        for position, (measurements, species) in enumerate(flowers)
    )


def _flowers(species: str, *lengths: float) -> list:
    return [([length], name) for name, length in zip(species, lengths, strict=True)]


EXERCISES = [
    Value(
        "unshuffled",
        "An unshuffled split",
        solution=1,
        mistakes=[
            Mistake("As if shuffled", 3, "The rows are sorted by species, in blocks of 50."),
            Mistake("The wrong end", 2, "The test set is the last 38 rows. Where do they begin?"),
            Mistake("Flowers for species", 38, "That is how many flowers. Of how many kinds?"),
        ],
        hints=[
            "The first 50 rows are setosa and the next 50 versicolor.",
            "The test set starts after row 112. Which species fills the rows from 101 on?",
        ],
        reasoning="All 38 are virginica, and only 12 virginica are left to learn from. The test "
        "would ask only about the species that the recipe knows least, and say nothing of the "
        "other two. Files are very often sorted by something, so shuffle.",
    ),
    Function(
        "share_found",
        "One species at a time",
        solution=share_found,
        cases=[
            (list("aab"), list("abb"), "a"),
            (list("abbb"), list("aaab"), "b"),
            (list("abcabc"), list("abbbbc"), "b"),
            (list("ccacccb"), list("cacccbc"), "c"),
        ],
        mistakes=[
            Mistake(
                "Divided by every flower",
                lambda truth, guesses, name: np.mean(
                    (np.array(truth) == name) & (np.array(guesses) == name)
                ),
                "Divide by the number of flowers of this species, not by all of them.",
            ),
            Mistake(
                "Truth and prediction swapped",
                lambda truth, guesses, name: share_found(guesses, truth, name),
                "You started from the flowers that were called this species. Start from "
                "those that really are.",
            ),
            Mistake(
                "A count, not a share",
                lambda truth, guesses, name: share_found(truth, guesses, name) * truth.count(name),
                "That is how many were named correctly. Out of how many?",
            ),
            Mistake(
                "Wrong guesses counted",
                lambda truth, guesses, name: guesses.count(name) / truth.count(name),
                "A flower of another species may have been given this name. It does not count.",
            ),
            Mistake(
                "Overall accuracy",
                lambda truth, guesses, name: np.mean(np.array(truth) == guesses),
                "This counts the flowers of every species. Keep only those of the one asked for.",
            ),
        ],
        hints=[
            "`zip(truth, predictions)` gives each flower's real species beside the guess.",
            "Keep the guesses for flowers whose real species matches. What share are right?",
        ],
        reasoning="Keep the flowers that really are of this species, and see what share were "
        "called by that name. This is known as **recall**. In lesson 08 it exposes a model with a "
        "fine accuracy that finds nobody at all.",
    ),
    Value(
        "own_exam",
        "Marking its own homework",
        solution=112,
        mistakes=[
            Mistake("A share, not a count", 1, "If you mean all of them, how many is that?"),
            Mistake("Per cent, not a count", 100, "If you mean 100%, how many flowers is that?"),
            Mistake(
                "Treated as new flowers",
                106,
                "That would be a fair guess for new flowers. But which flower in the training "
                "set is nearest to one that is itself in the training set?",
                when=lambda count: 90 <= count < 112 and count != 100,
            ),
        ],
        hints=[
            "Take one training flower as the query. What is the smallest distance you will find?",
            "Its distance from itself is 0, and with k = 1 nobody else gets a vote.",
        ],
        reasoning="Every flower is its own nearest neighbour, at distance 0, and votes for its "
        "own species. The score would be perfect even on made-up labels (unless two flowers had "
        "the very same measurements), so it tells you nothing.",
    ),
    Function(
        "leave_one_out",
        "Too good to be true",
        solution=leave_one_out,
        starter=leave_one_out_as_given,
        cases=[
            (_flowers("aab", 1, 2, 9), 1),
            (_flowers("aabb", 1, 1, 5, 7), 1),
            (_flowers("abab", 1, 2, 4, 8), 1),
            (_flowers("aabbabb", 1, 2, 4, 8, 13, 21, 31), 3),
        ],
        mistakes=[
            Mistake(
                "A row voting for itself",
                _scored_against(lambda flowers, at: flowers),
                "The flower being tested is still among the voters, at distance 0.",
            ),
            Mistake(
                "Its twin left out too",
                _scored_against(lambda flowers, at: [f for f in flowers if f != flowers[at]]),
                "Two different flowers can have the same measurements. Leave out by position.",
            ),
            Mistake(
                "The wrong row left out",
                _scored_against(lambda flowers, at: flowers[: at - 1] + flowers[at:]),
                "That drops the flower before this one. `flowers[:position]` already stops short.",
            ),
        ],
        hints=[
            "Print `len(others)` inside the loop. What should it be?",
            "`flowers[position:]` starts at the very flower that should be left out.",
        ],
        reasoning="The second slice must start at `position + 1`. Without that, `others` is the "
        "whole list, and each flower casts a vote for itself. The bug raises the score, which is "
        "why it survives: people hunt for bugs only when a result is bad.",
    ),
    Challenge(
        "cherry_pick",
        "Prove the opposite",
        judge=_judge_seed,
        solution=Computed(first_seed_that_flatters_one_neighbour),
        mistakes=[
            Mistake(
                "The wrong way round",
                18,
                "This split favours k = 5. Check the direction of your comparison.",
                when=lambda seed: _lead(seed) < 0,
            ),
            Mistake(
                "Not far enough ahead",
                3,
                "One flower will not make headlines. Keep looking.",
                when=lambda seed: _lead(seed) == 1,
            ),
        ],
        hints=[
            "Do not search by hand. Loop over `range(300)`.",
            "Stop at the first seed for which `right_with(seed, 1) - right_with(seed, 5) >= 2`.",
        ],
        reasoning="About one split in eighty puts k = 1 two flowers ahead, though on average it "
        "is slightly behind. Every number in your report would be true and anyone could repeat "
        "it, yet its conclusion would be false. Fix the seed before you look at the score, and "
        "compare methods on many splits.",
    ),
]

QUIZ = [
    Question(
        "Why do we keep the test flowers out of the training set?",
        [
            wrong(
                "To make the search faster",
                "It is a little faster, but we would hold them back even if it were slower.",
            ),
            wrong(
                "Because KNN predicts better from fewer examples",
                "More examples usually help. Holding some back is the price of an honest score.",
            ),
            right(
                "So that they can stand in for flowers we have never seen",
                "New flowers are what we care about. A flower in the training set would find "
                "itself at distance 0 and be told its own answer.",
            ),
        ],
    ),
    Question(
        "On one split your recipe gets 36 of 38 and a friend's gets 37. What can you conclude?",
        [
            right(
                "Very little",
                "The difference is one flower. Our single recipe scored anything from 32 to 38, "
                "depending on the split. Compare the two on many splits, the same for both.",
            ),
            wrong(
                "Your friend's recipe is 2.6 points more accurate",
                "On these 38 flowers it was. On another 38 the order could easily be reversed.",
            ),
            wrong(
                "The two recipes are equally good",
                "A test too small to show a difference does not show that there is none.",
            ),
        ],
    ),
    Question(
        "What does fixing the seed of the shuffle achieve?",
        [
            wrong(
                "It removes the luck from the score",
                "It freezes one piece of luck, good or bad, so that you get it every time.",
            ),
            right(
                "Anyone can repeat your result",
                "That is valuable, and it is all. A repeatable score can still be a fluke.",
            ),
            wrong(
                "It puts equal numbers of each species in the test set",
                "Ours had 12, 14 and 12. A split that keeps the proportions is called stratified, "
                "and you have to ask for it.",
            ),
        ],
    ),
    Question(
        "You want the interval round an accuracy to be half as wide. What do you need?",
        [
            wrong(
                "Twice as many test flowers",
                "The width shrinks with the square root of the number, so that is not enough.",
            ),
            wrong(
                "More shuffles of the same flowers",
                "They average away the luck of the split, but not the luck of which 150 flowers "
                "were picked in the first place.",
            ),
            right(
                "About four times as many test flowers",
                "The width shrinks roughly with the square root of the number of test cases.",
            ),
        ],
    ),
]
