"""Find the column that says whose row it is, where nobody named one."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from evenhand.errors import InputError, answer, listed
from evenhand.stats.arrays import Ints
from evenhand.stats.names import fold
from evenhand.tables.columns import MISSING_WORDS, Coded
from evenhand.tables.inputs import is_named_like_an_id
from evenhand.tables.table import OpenTable

_FEWEST_PEOPLE = 20
_LEAST_REPEATS = 0.02
_MOST_STRAYING = 0.1
"""How often an ID's rows may differ in group, as a share of how often any two rows do."""


def with_person(table: OpenTable, taken: Collection[str]) -> OpenTable:
    """Take a column for the person if it is named like an ID, and its values repeat and keep to one group."""
    roles = table.roles
    names = [
        name
        for name in table.header.names
        if is_named_like_an_id(name) and name not in (*roles.columns, *taken)
    ]
    if not names or "person" in table.options:
        return table
    names = [name for name in names if table.type_of(name) != "nested"]
    first = table.first_rows([*names, *roles.by])
    fitting = [
        name
        for name in names
        if _is_person(person_codes(first[name]), [first[column] for column in roles.by])
    ]
    if len(fitting) > 1:
        raise InputError(
            f"Several rows share each value of {listed(fitting)}. A person's rows are one piece of "
            "evidence, so which column says who a row is about?",
            f"{listed(fitting)} 열은 같은 값이 여러 행에 나옵니다. 한 사람의 여러 행은 증거 하나로 셉니다. "
            "어느 열이 사람을 가리키나요?",
            *(answer(f"{name!r} does", f"{name!r} 열입니다", person=name) for name in fitting),
            answer("Each row is another person", "행마다 다른 사람입니다", person="none"),
            cause="several_people",
        )
    return (
        replace(table, roles=replace(roles, single={**roles.single, "person": fitting[0]}))
        if fitting
        else table
    )


def person_codes(ids: Coded) -> Ints:
    """Number people in the order of their IDs. A missing ID is −1."""
    texts = [(text or "").strip() for text in ids.values]
    order = {
        text: at
        for at, text in enumerate(sorted({text for text in texts if text.lower() not in MISSING_WORDS}))
    }
    return np.array([order.get(text, -1) for text in texts], dtype=np.intp).take(ids.codes)


def _is_person(person: Ints, groups: list[Coded]) -> bool:
    order = np.flatnonzero(person >= 0)
    order = order[np.argsort(person[order], kind="stable")]
    is_again = np.diff(person[order]) == 0
    if len(order) - is_again.sum() < _FEWEST_PEOPLE or is_again.sum() < max(_LEAST_REPEATS * len(order), 2):
        return False
    for column in groups:
        keys = [fold(value or "") for value in column.values]
        group = np.unique(keys, return_inverse=True)[1].take(column.codes)[order]
        is_known = np.array(list(map(bool, keys))).take(column.codes)[order]
        pairs = is_again & is_known[1:] & is_known[:-1]
        by_chance = 1 - ((np.bincount(group[is_known]) / max(is_known.sum(), 1)) ** 2).sum()
        if by_chance and np.count_nonzero(np.diff(group)[pairs]) <= _MOST_STRAYING * by_chance * pairs.sum():
            return True
    return all(len({fold(value) for value in column.found if value}) < 2 for column in groups)
