"""The page of hardware against model, in the style of sectorlab's own reports."""
import math
from html import escape

import tables
from curves import Point
from launches import TOLERANCE, Launch
from model import HERE

STYLE = HERE.parents[1] / "lab/report/html/style.css"
SIDE, MARGIN = 260, 36  # of a plot, in pixels
Dot = tuple[str, float, float, bool]  # its name, hardware, model, and whether it is flagged


def scatter(title: str, dots: list[Dot]) -> str:
    """Model against hardware, on two equal logarithmic axes."""
    logs = [math.log10(max(value, 1)) for _, hardware, model, _ in dots
            for value in (hardware, model)]
    low, high = math.floor(min(logs)), math.floor(max(logs)) + 1

    def x(value: float) -> float:
        return round(MARGIN + (math.log10(max(value, 1)) - low) / (high - low) * SIDE, 1)

    def y(value: float) -> float:
        return round(SIDE + 8 + MARGIN - x(value), 1)

    left, right, bottom, top = x(10**low), x(10**high), y(10**low), y(10**high)
    parts = [f'<path class="diagonal" d="M{left} {bottom}L{right} {top}"/>']
    for power in range(low, high + 1):
        label = f"{10**(power % 3)}{['', 'k', 'M', 'G'][power // 3]}"
        at_x, at_y = x(10**power), y(10**power)
        parts += [f'<path class="grid" d="M{at_x} {bottom}V{top}M{left} {at_y}H{right}"/>',
                  f'<text x="{at_x}" y="{bottom + 14}" text-anchor="middle">{label}</text>',
                  f'<text x="{left - 4}" y="{at_y + 4}" text-anchor="end">{label}</text>']
    for name, hardware, model, is_flagged in dots:
        parts.append(f'<circle class="point" r="3" cx="{x(hardware)}" cy="{y(model)}" '
                     f'color="var(--{"poor" if is_flagged else "series0"})"><title>{escape(name)}: '
                     f'hardware {hardware:,.1f}, model {model:,.1f}</title></circle>')
    return (f"<figure><figcaption>{escape(title)}<small>hardware across, model up</small>"
            f'</figcaption><svg viewBox="0 0 {SIDE + MARGIN + 16} {SIDE + 28}">'
            f"{''.join(parts)}</svg></figure>")


def plots(figures: list[str]) -> str:
    return f'<div class="plots">{"".join(figures)}</div>'


def html_table(table: tables.Table) -> str:
    def line(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    rows = "".join(line("td", row) for row in table.rows)
    return f'<div class="table"><table>{line("th", table.heading)}{rows}</table></div>'


def details(summary: str, heading: list[str], rows: list[list[str]]) -> str:
    return (f"<details><summary>{escape(summary)}</summary>"
            f"{html_table(tables.Table(heading, rows))}</details>")


def generation(name: str, launches: list[Launch]) -> str:
    cycles = [(each.name, each.hardware_cycles, each.model_cycles, False) for each in launches]
    sectors = [(f"{each.name}, {count.name}", count.hardware, count.model, count.is_missed)
               for each in launches for count in each.counts]
    rows = []
    for each in launches:
        rows.append([each.name, "cycles", f"{each.hardware_cycles:,.0f}",
                     f"{each.model_cycles:,.0f}", f"{each.cycle_error:+.1%}", each.source])
        rows += [["", count.name, f"{count.hardware:,.0f}", f"{count.model:,.0f}",
                  f"{count.error:+.1%}{', missed' if count.is_missed else ''}", ""]
                 for count in each.counts]
    return (f"<h2>{escape(name)}</h2>"
            + plots([scatter("Cycles", cycles), scatter("Sectors; misses in red", sectors)])
            + html_table(tables.each_launch(launches, True))
            + details("every figure, with its source",
                      ["Launch", "Figure", "Hardware", "Model", "Error", "Source"], rows))


def microbenchmarks(points: list[Point]) -> str:
    curves = tables.grouped(points, lambda point: f"{point.curve}, {point.unit}")
    return ("<h2>Microbenchmarks</h2><p>Measured by RRZE-HPC/gpu-benches.</p>" + plots([
        scatter(name, [(f"{each.gpu}, {each.name}", each.hardware, each.model, False)
                       for each in curve]) for name, curve in curves.items()]) + "".join(
        details(name, ["GPU", "Point", "Hardware", "Model", "Error"],
                [[each.gpu, each.name, f"{each.hardware:,.1f}", f"{each.model:,.1f}",
                  f"{each.error:+.1%}"] for each in curve]) for name, curve in curves.items()))


def render(summaries: list[tables.Table], launches: list[Launch], points: list[Point]) -> str:
    return "\n".join([
        '<!DOCTYPE html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>Hardware against sectorlab</title><style>{STYLE.read_text()}",
        ".table { margin: 1rem 0; }</style>",
        "<h1>Hardware against sectorlab</h1>",
        '<div class="notice"><p>The model was fitted to these figures, so expect larger errors on '
        "other launches.</p></div>",
        f"<p>A counter's error is a share of its total, such as all loads for load hits. It is "
        f"missed beyond {TOLERANCE:.0%}.</p>",
        *map(html_table, summaries),
        *(generation(name, group) for name, group in tables.by_generation(launches).items()),
        microbenchmarks(points) if points else "", ""])
