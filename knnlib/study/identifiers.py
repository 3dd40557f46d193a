"""Columns that say who or what a row is about, and not what it is like."""

import re

import pandas as pd

from knnlib.study.cleaning import kind_of

PEOPLE = "It is an identifier: it says whose row this is, not what the row is like."
FREE_TEXT = "It is free text, which has no distance."
POSTAL = "It is a postal code: an identifier of a place, not an amount."
CELLS_READ = 1_000

_PERSON = (
    "customer|cust|client|patient|user|member|employee|student|person|contact|subject"
    "|participant|respondent|donor|buyer|guest|account|acct"
)
_TAG = "(id|names?|number|num|no|nr|ref|#)"
PERSON = re.compile(_PERSON)
OF_A_PERSON = re.compile(
    rf"(^| )(({_PERSON}|phone|card) ?{_TAG}|(sur|first|last|full|given|family) ?name|ssn|iban)$"
)
OF_A_THING = re.compile(
    r"(^| )(id|uuid|guid|key|isbn|sku|e ?mail|(tele)?phone)$|^id "
    r"|^(name|row|index|idx|no|nr|unnamed 0|#|mobile|tel|fax|(street |home )?address)$"
    rf"|(^| )(row|serial|code|case|record|invoice|order|ticket|sample|policy|reference) ?{_TAG}$"
)
POSTCODE = re.compile(r"(^| )(zip( ?code)?|post(al)? ?code|plz)$")

EMAIL = r"[^@\s]+@[^@\s]+\.\w+"
SERIAL = r"[A-Za-z#+]{0,8}[-_ ]?\d{3}[-\d ]*"
# Eight digits or more, but no date such as 20240131 and no count of seconds since 1970.
LONG_NUMBER = r"(?!(19|20)\d\d[01]\d[0-3]\d|1\d{9}(\d{3})?$)\d{8,}"
# Enough to tell a column of people from one of towns or products: few need to match.
GIVEN_NAMES = (
    "adam|ahmed|aisha|alex|ali|alice|amanda|amit|amy|ana|andrea|andrew|ann"
    "|anna|anne|anthony|antonio|barbara|ben|bob|brian|carlos|carol|chloe|chris|christopher|claire"
    "|daniel|dave|david|elena|elizabeth|emily|emma|eric|eva|fatima|francesco|grace|hannah|hans"
    "|helen|ivan|jack|james|jane|jason|jean|jennifer|jessica|joe|john|jose|josé|joseph|juan"
    "|julia|karen|kate|kevin|laura|liam|linda|lisa|lucy|luis|marco|maria|maría|marie|mark|mary"
    "|matthew|mei|michael|michelle|mike|mohammed|muhammad|nancy|noah|olga|oliver|olivia|omar"
    "|patricia|paul|pedro|peter|pierre|priya|rachel|rahul|raj|richard|robert|ryan|sam|sandra|sara"
    "|sarah|sofia|sophie|stephen|steven|susan|thomas|tom|wei|william|yuki"
)
TITLE = r"(mr|mrs|ms|miss|dr|prof)\.? [^\d ]+"
FULL_NAME = rf"(?i)([^\d,]+, *)?({TITLE}|{GIVEN_NAMES})( [^\d ]+){{0,3}}"


def heading(column: pd.Series) -> str:
    """Return a column's name as lower-case words.

    >>> heading(pd.Series(name="CustomerID"))
    'customer id'
    """
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(column.name))
    return " ".join(re.findall(r"[^\W_]+|#", words.lower()))


def identifies(column: pd.Series) -> str | None:
    """Return the reason to leave a column out as a name, a code or free text, if there is one.

    >>> identifies(pd.Series(["Maria Silva", "Kofi Boateng", "Dr Ito"] * 9, name="by")) == PEOPLE
    True
    >>> identifies(pd.Series(["New York", "San Diego"] * 50, name="Sold in"))
    """
    filled, kind, name = column.dropna(), kind_of(column), heading(column)
    if kind == "date" or (kind == "number" and (filled % 1 != 0).any()):
        return None
    distinct = filled.drop_duplicates()
    if len(distinct) < 2:
        return None
    share = len(distinct) / len(filled)
    is_many = len(distinct) > 30 or (len(distinct) > 8 and share > 0.5)
    some = distinct.iloc[:: 1 + len(distinct) // CELLS_READ].astype("str")
    if kind == "number":
        some = some.str.removesuffix(".0")
    if OF_A_PERSON.search(name) or _holds_people(some, name, kind, share):
        return PEOPLE
    # A box that few people filled in has few values, but no two alike.
    if kind == "category" and (is_many or (len(distinct) > 2 and share == 1)):
        if share > 0.2 and some.str.count(r"\s+").mean() >= 4:
            return FREE_TEXT
        if share > 0.5:
            return "It is an identifier or a name: most rows have a value of their own."
    if not is_many:
        return None
    if POSTCODE.search(name):
        return POSTAL if kind == "number" else None
    if OF_A_THING.search(name) or (kind == "category" and some.str.fullmatch(SERIAL).all()):
        return "It is an identifier: it says which row this is, not what the row is like."
    return None


def _holds_people(values: pd.Series, name: str, kind: str, share: float) -> bool:
    # A few values under "Customer" are kinds of customer.
    if len(values) > 8 and PERSON.fullmatch(name):
        return True
    if kind == "category":
        is_email, is_name = values.str.contains(EMAIL), values.str.fullmatch(FULL_NAME)
        return bool(is_email.mean() > 0.5 or is_name.sum() >= max(2, 0.15 * len(values)))
    # Account numbers recur and are all as long as each other. Large amounts that recur are round.
    is_long = values.str.fullmatch(LONG_NUMBER).all() and values.str.len().nunique() == 1
    is_round = values.str.endswith("0").mean() > 0.5
    return bool(len(values) > 8 and share <= 0.85 and is_long and not is_round)
