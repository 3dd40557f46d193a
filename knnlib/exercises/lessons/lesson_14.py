"""A recommender: similarity from counts, votes, an honest test, and a better way to count."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from knnlib import datasets
from knnlib.exercises import Challenge, Function, Mistake, Question, Value, right, wrong

LEAST_GAIN = 0.01


def suggest(votes: pd.DataFrame, n: int) -> list:
    totals = votes.sum(axis="columns")
    new = totals[~totals.index.isin(votes.columns)]
    return list(new.nlargest(n).index)


def _new(votes: pd.DataFrame) -> pd.DataFrame:
    return votes[~votes.index.isin(votes.columns)]


def _votes(**ballots: dict[str, float]) -> pd.DataFrame:
    return pd.DataFrame(ballots).fillna(0)


def basket_hit_rate(recommend: Callable, items: list) -> float:
    hits = 0
    for hidden in items:
        shown = [item for item in items if item != hidden]
        hits += hidden in recommend(shown)
    return hits / len(items)


def basket_hit_rate_as_given(recommend: Callable, items: list) -> float:
    hits = 0
    for hidden in items:
        hits += hidden in recommend(items)
    return hits / len(items)


def _never_put_back(recommend: Callable, items: list) -> float:
    return sum(item in recommend(items[at + 1 :]) for at, item in enumerate(items)) / len(items)


def _shown_the_hidden(recommend: Callable, items: list) -> float:
    return sum(item in recommend([item]) for item in items) / len(items)


def _hides_only_the_first(recommend: Callable, items: list) -> float:
    return float(items[0] in recommend(items[1:]))


def _shuffles_while_looping(recommend: Callable, items: list) -> float:
    hits = 0
    for hidden in items:
        items.remove(hidden)
        hits += hidden in recommend(items)
        items.append(hidden)
    return hits / len(items)


def _rate_with_partners(answer: Callable, items: list[str], partner_of: dict[str, str]) -> float:
    def recommend(shown: list[str]) -> list[str]:
        partners = [partner_of[item] for item in shown if item in partner_of]
        return [item for item in partners if item not in shown]

    return answer(recommend, items)


def combine(votes: pd.DataFrame) -> pd.Series:
    return votes.max(axis="columns")


def _added(votes: pd.DataFrame) -> pd.Series:
    return votes.sum(axis="columns")


@cache
def _trials() -> list[tuple[pd.DataFrame, int, float]]:
    """Return each trial's votes, the hidden item's row among them, and the trial's weight."""
    train, _ = train_test_split(datasets.load_cosmetics(), test_size=0.3, random_state=0)
    seen, held_out = train[:450], train[450:]
    similarity = (seen.T @ seen / np.sqrt(np.outer(seen.sum(), seen.sum()))).to_numpy()
    items, trials = train.columns, []
    for bought in held_out[held_out.sum(axis="columns") >= 2].to_numpy(bool):
        for hidden in np.flatnonzero(bought):
            shown = bought & (np.arange(len(items)) != hidden)
            votes = pd.DataFrame(similarity[~shown][:, shown], items[~shown], items[shown])
            trials.append((votes, int((~shown)[:hidden].sum()), 1 / bought.sum()))
    return trials


def _scores(rule: Callable, votes: pd.DataFrame) -> np.ndarray:
    """Return a rule's scores in the order of the rows, whether or not it gave them by name."""
    scores = rule(votes.copy())
    if isinstance(scores, dict | pd.Series) and {*scores.keys()} == {*votes.index}:
        scores = [scores[name] for name in votes.index]
    return np.asarray(scores)


def _hit_rate(rule: Callable) -> float:
    hits = [
        hidden in np.argsort(-_scores(rule, votes).astype(float), kind="stable")[:2]
        for votes, hidden, _ in _trials()
    ]
    return float(np.average(hits, weights=[weight for *_, weight in _trials()]))


@cache
def _rate_of_the_sum() -> float:
    return _hit_rate(_added)


def _scores_each_row(rule: Callable) -> bool:
    return all(_scores(rule, votes).shape == (len(votes),) for votes, *_ in _trials()[:20])


def _ranks_like_the_sum(rule: Callable) -> bool:
    tables = [votes for votes, *_ in _trials()[:50]]
    return all(
        (_scores(rule, votes).argsort() == _added(votes).to_numpy().argsort()).all()
        for votes in tables
    )


def _judge_rule(rule: Callable) -> tuple[bool, str]:
    if not _scores_each_row(rule):
        return False, "Return one score for each row of `votes`."
    yours, plain = _hit_rate(rule), _rate_of_the_sum()
    return yours >= plain + LEAST_GAIN, f"Your hit rate is {yours:.3f}; the sum's is {plain:.3f}."


EXERCISES = [
    Value(
        "tea_and_milk",
        "Three counts",
        solution=0.5,
        tolerance=0.005,
        mistakes=[
            Mistake("Forgotten square root", 3 / 36, "Take the root of 9 × 4 before you divide."),
            Mistake(
                "Only one item's sales",
                0.75,
                "That is the share of the milk baskets that hold tea. The cosine uses the sales "
                "of both, so it is the same in either direction.",
                when=lambda guess: min(abs(guess - 3 / 4), abs(guess - 3 / 9)) < 0.005,
            ),
            Mistake(
                "Baskets with either",
                0.3,
                "You divided by the baskets that hold either item. That is a real measure, "
                "Jaccard's, but it is not the cosine.",
            ),
        ],
        hints=["The top of the fraction is 3.", "The bottom is the square root of 9 × 4."],
        reasoning="3 / √(9 × 4) = 3 / 6. It lies between the share of milk buyers who take tea, "
        "3/4, and the share of tea buyers who take milk, 1/3.",
    ),
    Function(
        "suggest",
        "From votes to suggestions",
        solution=suggest,
        cases=[
            (_votes(tea={"jam": 0.2, "milk": 0.8}), 1),
            (_votes(tea={"milk": 0.9, "jam": 0.2}, milk={"tea": 0.9, "oats": 0.5}), 2),
            (_votes(tea={"lemon": 0.7, "jam": 0.4}, bread={"butter": 0.6, "jam": 0.5}), 2),
            (_votes(a={"b": 0.9, "c": 0.1, "d": 0.3}, b={"a": 0.9, "c": 0.4, "e": 0.2}), 3),
        ],
        mistakes=[
            Mistake(
                "Suggests what she has",
                lambda votes, n: list(_added(votes).nlargest(n).index),
                "Items in a basket often vote for each other. Cross them out: they are the "
                "names of the columns.",
            ),
            Mistake(
                "Farthest for nearest",
                lambda votes, n: list(_added(_new(votes)).nsmallest(n).index),
                "These are similarities, not distances, so the largest are the best.",
            ),
            Mistake(
                "Wrong axis",
                lambda votes, n: list(_new(votes).sum().nlargest(n).index),
                "You added down the columns, which scores the voters. Add across each row.",
            ),
            Mistake(
                "No row to cross out",
                lambda votes, n: list(_added(votes).drop(votes.columns).nlargest(n).index),
                "Very nearly. An item that got no vote has no row, and `drop` complains. Give it "
                '`errors="ignore"`.',
            ),
            Mistake(
                "Scores for names",
                lambda votes, n: _added(_new(votes)).nlargest(n),
                "Those are the right rows, but the shopper wants their names: the `.index`.",
            ),
        ],
        hints=[
            '`votes.sum(axis="columns")` gives each candidate its total.',
            'The basket is `votes.columns`. `drop(names, errors="ignore")` removes rows.',
            "`.nlargest(n).index` gives the names of the top n, best first.",
        ],
        reasoning="Cross out the basket before taking the top n, or the list may come up short. "
        "The strongest votes often go to items that are in the basket already, since partners "
        "are bought together.",
    ),
    Function(
        "basket_hit_rate",
        "A test that nobody passes",
        solution=basket_hit_rate,
        starter=basket_hit_rate_as_given,
        run=_rate_with_partners,
        cases=[
            (["tea", "milk"], {"tea": "milk"}),
            (["tea", "milk", "soap"], {"tea": "milk", "milk": "tea"}),
            (["jam", "bread", "tea", "milk"], {"bread": "jam", "jam": "bread", "milk": "tea"}),
            (["soap", "tea"], {"tea": "milk"}),
        ],
        mistakes=[
            Mistake(
                "Hidden items never put back",
                _never_put_back,
                "Each trial should hide one item and show all the others, including those that "
                "earlier trials hid.",
            ),
            Mistake(
                "List changed during its own loop",
                _shuffles_while_looping,
                "Moving items about in the list that you are looping over makes Python skip some "
                "and repeat others. Build a new list for each trial.",
            ),
            Mistake(
                "Only one trial",
                _hides_only_the_first,
                "You hide only the first item. Give each item its turn, and average.",
            ),
            Mistake(
                "Still showing the hidden item",
                _shown_the_hidden,
                "The recommender is still shown the item that it should guess, so it never "
                "suggests it. Show it everything else.",
            ),
        ],
        hints=[
            "The item is called `hidden`. Is it?",
            "Build a new list of the items other than `hidden`, and recommend from that.",
        ],
        reasoning="The hidden item was never taken out, and a recommender does not suggest what "
        "is in the basket. This leak gave itself away with a score of 0. Fitting on the test "
        "baskets is a quieter one, because it makes the score look better.",
    ),
    Challenge(
        "combine",
        "A better way to count",
        judge=_judge_rule,
        solution=combine,
        mistakes=[
            Mistake(
                "Wrong axis",
                lambda votes: votes.max(),
                'A score belongs to a row, so work across: `axis="columns"`.',
                when=lambda rule: (
                    np.shape(rule(_trials()[0][0].copy())) == _trials()[0][0].shape[1:]
                ),
            ),
            Mistake(
                "The sum in disguise",
                lambda votes: votes.mean(axis="columns"),
                "Your scores put the candidates in the same order as the sum does. Averaging, "
                "or squaring the total, cannot change who wins.",
                when=_ranks_like_the_sum,
            ),
            Mistake(
                "On the right road",
                lambda votes: _added(votes**2),
                "That beats the sum, but not by enough. Give strong votes still more of the say.",
                when=lambda rule: _hit_rate(rule) > _rate_of_the_sum(),
            ),
        ],
        hints=[
            "The trouble is that several weak votes can outweigh one strong vote.",
            "Raise the votes to a power before adding them. What happens as the power grows?",
        ],
        reasoning="Counting only each candidate's strongest vote silences the haze, with no "
        "need for a cut-off. Cubing the votes before adding does nearly the same. The gain is "
        "small and you chose it on these baskets, so confirm it on others before you boast.",
    ),
]

QUIZ = [
    Question(
        "A shop adds a million baskets that hold neither tea nor milk. What happens to the "
        "cosine similarity of tea and milk?",
        [
            wrong(
                "It rises, because they now agree in a million more baskets",
                "Counting matching cells, as Hamming distance does, would behave like that. It "
                "would make any two rare items look like twins.",
            ),
            wrong(
                "It falls, because both are now rarer",
                "The formula uses counts of baskets with the items, not shares of all baskets.",
            ),
            right("Nothing", "None of its three counts changes. Shared zeros are no evidence."),
        ],
    ),
    Question(
        "Brushes have concealer among their five neighbours. Must concealer have brushes among "
        "its five?",
        [
            wrong(
                "Yes, because similarity is the same in both directions",
                "The number is the same, but its rank is not: concealer has better offers.",
            ),
            right(
                "No, concealer may have five that are more similar",
                "That is how a hub can be on thirteen lists while its own has room for five.",
            ),
            wrong(
                "No, because the cosine depends on which item comes first",
                "Swap the two items in the formula and nothing changes.",
            ),
        ],
    ),
    Question(
        "A colleague reports a hit rate of 0.9. What do you ask first?",
        [
            right(
                "With how many guesses, and what does most popular score?",
                "With enough guesses, or one dominant best seller, anything scores 0.9. The "
                "number means something only beside a baseline on the same test.",
            ),
            wrong(
                "Which k did you use?",
                "Worth knowing later, but no value of k would tell you whether 0.9 is good.",
            ),
            wrong(
                "Nothing: that is far better than our 0.6",
                "Hit rates from different shops, or with different numbers of guesses, cannot "
                "be compared.",
            ),
        ],
    ),
    Question(
        "A new lipstick goes on sale today. When will the items in a basket first vote for it?",
        [
            wrong(
                "At once, for shoppers who have the old lipstick",
                "The model knows nothing of names or kinds, only who bought what.",
            ),
            right(
                "After it has been bought with other things, and the model is refitted",
                "This is the cold start. Shops bridge it by showing new items on purpose, or by "
                "finding neighbours from descriptions until the sales come in.",
            ),
            wrong(
                "Only when it becomes a best seller",
                "A modest seller can be a close neighbour, as brushes are to nail polish.",
            ),
        ],
    ),
]
