"""The results in plain words."""

from typing import Any

from knnlib.study.screening import GIVEAWAY
from knnlib.study.words import counted, joined, with_unit
from knnlib.tables.messages import shown

RIVALS = {"linear": "a linear model", "forest": "a random forest"}
MEASURES = {"accuracy": "accuracy", "f1": "F1", "r2": "R²"}
GOOD = 0.5  # of the way from guessing to a perfect score
WORTH_SWITCHING = 0.03
WIDE_INTERVAL = 0.2
LEANS_ON = 0.002  # of skill, lost when a column is shuffled

Results = dict[str, Any]


def written(score: float, measure: str) -> str:
    """
    >>> written(0.9621, "accuracy"), written(-0.001, "r2"), written(0.9981, "f1")
    ('96.2%', '0.00', '0.998')
    """
    if measure == "accuracy":
        return f"{score:.1%}"
    return f"{round(score, 3 if score > 0.99 else 2) + 0.0:.{3 if score > 0.99 else 2}f}"


def model_name(model: str, results: Results) -> str:
    """Name a model so that it can stand in the middle of a sentence."""
    if model == "baseline" and results["task"] == "regression":
        return "always guessing the average"
    if model in ("baseline", "always rare"):
        return f"always guessing {shown(results['classes'][model != 'baseline'])}"
    return RIVALS.get(model, "KNN")


def verdict(results: Results) -> dict[str, Any]:
    """Return the `finding` (good, modest, wrong tool or no pattern) and the words for it."""
    models, measure, target = results["models"], results["measure"], shown(results["target"])
    score = {name: each["metrics"][measure] for name, each in models.items()}
    trivial = "always rare" if "always rare" in models else "baseline"
    learns = {name: models[name]["lead_over_trivial"][0] > 0 for name in ("knn", *RIVALS)}
    ahead = [name for name in RIVALS if learns[name] and models[name]["knn_lead"][1] < 0]
    best = max(ahead or RIVALS, key=score.__getitem__)
    is_far_ahead = models[best]["knn_lead"][1] <= -WORTH_SWITCHING

    if ahead and (is_far_ahead or not learns["knn"]):
        finding = "wrong tool"
        headline = f"KNN is the wrong tool here: {RIVALS[best]} predicts {target} better."
        advice = f"The gap is too large to be luck, so use {RIVALS[best]} instead."
    elif not learns["knn"]:
        finding = "no pattern"
        better = "little" if score["knn"] - score[trivial] >= WORTH_SWITCHING else "no"
        headline = (
            f"KNN is the wrong tool here: it predicts {target} {better} better than guessing."
        )
        if results["interval"][1] - score[trivial] > min(0.25, GOOD * (1 - score[trivial])):
            headline = f"There are too few {_cases(results)} to show that KNN can predict {target}."
        advice = "Luck alone could explain KNN's score, so do not rely on it."
        if not any(learns.values()):
            advice += " The other models do not clearly beat guessing either."
    else:
        gained = (score["knn"] - score[trivial]) / (1 - score[trivial])
        finding = "good" if gained >= GOOD else "modest"
        headline = f"KNN predicts {target} well."
        if finding == "modest":
            headline = f"KNN predicts {target} better than guessing, but is often wrong."
        advice = "Neither is clearly ahead of KNN."
        if ahead:
            advice = f"So {RIVALS[best]} is probably better, though perhaps only slightly."
        elif all(models[name]["knn_lead"][0] > 0 for name in RIVALS):
            advice = "KNN is clearly ahead of both."

    def says(name: str) -> str:
        return f"{model_name(name, results)} scores {written(score[name], measure)}"

    low, high = (written(end, measure) for end in models["knn"]["interval"])
    details = [
        f"On {counted(results['split']['held_out'], 'row')} that it had never seen, "
        f"{_in_practice(results)}.",
        f"Its {MEASURES[measure]} is {written(score['knn'], measure)} "
        f"(95% interval: {low} to {high}).",
        f"For comparison, {says(trivial)}, {joined([says(name) for name in RIVALS])}.",
        advice,
    ]
    cautions = _cautions(results, max(score.values()))
    if finding != "good" and len(results["classes"]) > 3 and isinstance(results["classes"][0], int):
        cautions.append(
            "The answers are numbers but were taken as classes, so a near miss counts as wrong. "
            "If they are marks or amounts, run the study again with --task regression."
        )
    return {"finding": finding, "headline": headline, "details": details, "cautions": cautions}


def _cases(results: Results) -> str:
    """What the split dealt out, and so what the interval rests on."""
    if entity := results["split"]["entity"]:
        return f"values of {shown(entity)}"
    return "separate periods" if results["split"]["clock"] else "rows"


def _in_practice(results: Results) -> str:
    metrics, tally = results["metrics"], results["tally"]
    if results["task"] == "regression":
        unit = results["units"].get(results["target"], "")
        return f"it was out by {with_unit(metrics['mae'], unit)} on average"
    if tally is None:
        return f"it got {round(metrics['accuracy'] * results['split']['held_out']):,} right"
    return (
        f"it found {tally['found']:,} of the {counted(tally['rare'], 'rare case')} "
        f"and raised {counted(tally['false_alarms'], 'false alarm')}"
    )


def _cautions(results: Results, best_score: float) -> list[str]:
    cautions = []
    if leaks := [shown(name) for name, why in results["dropped"].items() if why == GIVEAWAY]:
        cautions.append(
            f"Left out for giving the answer away: {joined(leaks)}. If such a column really is "
            "known before the answer is, run the study again with --keep and its name."
        )
    if suspects := [shown(name) for name in results["suspects"][:3]]:
        cautions.append(
            f"One column alone nearly settles the answer ({' or '.join(suspects)}). "
            "Check that it is known before the answer is."
        )
    elif best_score >= 0.999 and results["split"]["held_out"] >= 50:
        cautions.append(
            "A score this close to perfect often means that the answer was worked out from "
            "the other columns. Check that each is known before the answer is."
        )
    low, high = results["interval"]
    if high - low > WIDE_INTERVAL:
        cautions.append(
            "The interval is wide, so take the score as a rough guide. "
            f"More {_cases(results)} would narrow it."
        )
    if few := results["split"]["too_few_entities"]:
        cautions.append(
            f"The people in {shown(few)} are too few to keep some apart for the test. So the score "
            "is for further rows of the same people, and may be lower for new ones."
        )
    if results["split"]["by"] == "row":
        cautions.append(
            "There are too few different rows to keep identical ones together, so the table was "
            "split by row. That is fair if the repeats are separate cases, and flatters the "
            "scores if they are copies."
        )
    dates = [name for name, kind in results["kinds"].items() if kind == "date"]
    if any(results["importance"].get(name, 0) >= LEANS_ON for name in dates):
        cautions.append(
            "The model uses dates, and the test rows come from the same period as the training "
            "rows. Expect a lower score on later dates."
        )
    return cautions
