"""Compute a table once per lesson, so that grading every step takes linear time."""

from collections.abc import Callable
from functools import wraps
from weakref import WeakKeyDictionary

from ..steps import Lesson


def cache_per_lesson[T](build_table: Callable[[Lesson], T]) -> Callable[[Lesson], T]:
    """Keep each result for as long as its lesson lives. The result must not refer to the lesson."""
    tables = WeakKeyDictionary[Lesson, T]()

    @wraps(build_table)
    def get_table(lesson: Lesson) -> T:
        if lesson not in tables:
            tables[lesson] = build_table(lesson)
        return tables[lesson]

    return get_table
