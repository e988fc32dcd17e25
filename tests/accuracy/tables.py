"""The tables of results, and holding the manual's copies of them to what was run."""
import dataclasses
import statistics
from collections.abc import Callable, Iterable
from typing import TypeVar

from curves import Point
from launches import A4000, GENERATIONS, Launch

Item = TypeVar("Item")


@dataclasses.dataclass(frozen=True)
class Table:
    heading: list[str]
    rows: list[list[str]]
    is_whole: bool = True  # or else it has only the rows that were run


def grouped(items: Iterable[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def by_generation(launches: list[Launch]) -> dict[str, list[Launch]]:
    groups = grouped(launches, lambda launch: launch.group)
    return {name: groups[name] for name in [*GENERATIONS.values(), A4000] if name in groups}


def mean_and_worst(errors: list[float]) -> list[str]:
    sizes = [abs(error) for error in errors]
    return [f"{statistics.mean(sizes):.1%}", f"{max(sizes):.0%}"]


def generations(launches: list[Launch]) -> Table:
    groups = by_generation(launches)
    a4000 = groups.pop(A4000)
    groups |= {"all of these": [each for each in launches if each.group != A4000], A4000: a4000}
    return Table(["Generation", "Launches", "Counters missed", "Mean cycle error", "Worst"], [
        [name, str(len(group)),
         f"{sum(len(each.misses) for each in group)} of {sum(len(each.counts) for each in group)}",
         *mean_and_worst([each.cycle_error for each in group])] for name, group in groups.items()])


def each_launch(launches: list[Launch], is_whole: bool) -> Table:
    return Table(["Launch", "Cycles", "Counters missed"], [
        [launch.name, f"{round(100 * launch.cycle_error):+d}%",
         ", ".join(f"{count.name} {count.error:+.0%}" for count in launch.misses)]
        for group in by_generation(launches).values() for launch in group], is_whole)


def curves(points: list[Point]) -> Table:
    return Table(["Curve", "Points", "Mean error", "Worst"], [
        [name, str(len(group)), *mean_and_worst([point.error for point in group])]
        for name, group in grouped(points, lambda point: point.curve).items()])


def markdown(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def with_table(lines: list[str], table: Table) -> list[str]:
    """A page's lines, with the rows under the table's heading brought up to date."""
    if markdown(table.heading) not in lines:
        return [*lines, "", markdown(table.heading), "|---" * len(table.heading) + "|",
                *map(markdown, table.rows)]
    first = end = lines.index(markdown(table.heading)) + 2
    while end < len(lines) and lines[end].startswith("|"):
        end += 1
    rows = {} if table.is_whole else {line.split("|")[1].strip(): line for line in lines[first:end]}
    rows |= {row[0]: markdown(row) for row in table.rows}
    return [*lines[:first], *rows.values(), *lines[end:]]
