"""Labels: which spellings mean the same, and which labels are the commonest."""

from typing import Any

import pandas as pd

from knnlib.study.words import joined
from knnlib.tables.messages import listed, shown

YES_OR_NO = {
    **dict.fromkeys(["yes", "y", "true", "t", "1"], "yes"),
    **dict.fromkeys(["no", "n", "false", "f", "0"], "no"),
}


def fold(texts: pd.Series) -> pd.Series:
    """Return texts without their case and outer spaces, and with "" for an empty cell."""
    places, distinct = texts.astype("str").fillna("").factorize()
    return pd.Series(distinct.str.strip().str.casefold().take(places), index=texts.index)


def by_size(labels: pd.Series) -> list[Any]:
    """Return the labels from the commonest to the rarest, and equals in sorted order."""
    counts = labels.value_counts().sort_index()
    return counts.sort_values(ascending=False, kind="stable").index.tolist()


def one_spelling(column: pd.Series, is_target: bool) -> tuple[pd.Series, list[str]]:
    """Give each label its commonest spelling, and say in sentences what that merged.

    The sentences quote no label of a feature but yes and no, as it might be somebody's name.

    >>> labels, notes = one_spelling(pd.Series(["Yes", "Yes", "Y", "no"], name="paid"), True)
    >>> labels.tolist(), notes
    (['Yes', 'Yes', 'Yes', 'no'], ["In 'paid', 'Y' counts as 'Yes'."])
    """
    name, written = shown(column.name), pd.Series(by_size(column), dtype="str")
    keys = fold(written)
    meanings = keys.replace(YES_OR_NO) if _says_yes_or_no(keys) else keys
    usual = written.str.strip().groupby(meanings).transform("first").mask(keys == "")
    notes = []
    if len(merged := usual[keys.duplicated()].dropna()):
        one = f"class, such as {shown(merged.iloc[0])}" if is_target else "category"
        notes.append(
            f"Labels in {name} that differ only in case or outer spaces count as one {one}."
        )
    if len(others := written[meanings.duplicated() & ~keys.duplicated()]):
        clauses = [
            f"{listed(words.tolist())} {'counts' if len(words) == 1 else 'count'} as {shown(label)}"
            for label, words in others.groupby(usual)
        ]
        notes.append(f"In {name}, {joined(clauses)}.")
    return column.map(usual.set_axis(written)).astype("str"), notes


def spelt_like(column: pd.Series, known: pd.Series) -> pd.Series:
    """Return a new column with its labels, yes and no among them, spelt as the known ones are.

    >>> spelt_like(pd.Series(["books.", "Toys"]), pd.Series(["Books"])).tolist()
    ['Books', 'Toys']
    """
    labels = known.dropna().drop_duplicates()
    keys, new = fold(labels), fold(column)
    usual = dict(zip(_loosely(keys), labels, strict=True))
    if _says_yes_or_no(keys):
        meant = dict(zip(keys.map(YES_OR_NO), labels, strict=True))
        usual |= {word: meant[meaning] for word, meaning in YES_OR_NO.items() if meaning in meant}
    unknown = new[~new.isin([*keys, ""])]
    return _loosely(unknown).map(usual).astype("str").reindex(column.index).fillna(column)


def _loosely(keys: pd.Series) -> pd.Series:
    """Without full-width letters and a final full stop."""
    return keys.str.normalize("NFKC").str.removesuffix(".")


def _says_yes_or_no(keys: pd.Series) -> bool:
    """Whether the likes of Y and 1 mean yes here, and are no letters or numbers among others."""
    if keys.isin(["y", "n", "1", "0", ""]).all():
        return True
    others = keys[~keys.isin([*YES_OR_NO, ""])]
    has_word = keys.isin(["yes", "no", "true", "false"]).any()
    return bool(has_word and not others.str.match(r".$|\d").any())
