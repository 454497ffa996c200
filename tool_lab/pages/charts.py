"""Bars and plots as inline SVG. Widths are in per cent, so text keeps its size on a phone."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from tool_lab.core.wording import amount
from tool_lab.pages.frame import link, tag

FILLS = {  # A colour, and a texture drawn over it.
    "correct": ("#0072b2", ""),
    "spurious": ("#e69f00", "M-2 2L2 -2M0 8L8 0M6 10L10 6"),
    "missed": ("#c8e4f5", ""),
    "wrong": ("#a63f00", "M4 0V8"),
    "unanswered": ("#777777", "M0 4H8"),
    "asked": ("#009e73", "M-2 6L2 10M0 0L8 8M6 -2L10 2"),
}
COLOURS = ("#0072b2", "#d55e00", "#009e73", "currentColor", "#cc79a7", "#e69f00", "#56b4e9")
DASHES = ("none", "9 4", "2 3", "12 3 2 3", "5 5", "16 5", "7 3 2 3 2 3", "1 6")
HEIGHT = 260
Point = tuple[float, float]


class Axis(NamedTuple):
    title: str
    ticks: list[float]
    unit: str = ""

    def percent(self, value: float) -> float:
        return 100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])

    def label(self, tick: float) -> str:
        is_fine = self.ticks[1] - self.ticks[0] < 0.01
        return (f"{tick:.8g}" if is_fine else amount(round(tick, 9))) + self.unit


def axis(title: str, largest: float, unit: str = "") -> Axis:
    """An axis from 0, in at most five round steps."""
    largest = max(largest, 1e-9) if largest else 1
    power = 10.0 ** (int(f"{largest:e}".partition("e")[2]) - 1)
    step = next(n * power for n in (2, 5, 10, 20) if n * power * 5.0001 >= largest)
    return Axis(title, [n * step for n in range(6) if (n - 0.9999) * step < largest], unit)


def axis_between(title: str, low: float, high: float) -> Axis:
    step = axis(title, max(high - low, abs(high) * 1e-6)).ticks[1]
    first = math.floor(low / step)
    return Axis(title, [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)])


def textures() -> str:
    patterns = "".join(
        f'<pattern id="fill-{name}" width="8" height="8" patternUnits="userSpaceOnUse">'
        f'<rect width="8" height="8" fill="{colour}"/>'
        f'<path d="{lines}" stroke="#fff" stroke-opacity=".6" stroke-width="1.5"/></pattern>'
        for name, (colour, lines) in FILLS.items()
    )
    return f'<svg class="textures" width="0" height="0" aria-hidden="true">{patterns}</svg>'


def legend_box(keys: Iterable[tuple[str, str]]) -> str:
    """A legend of keys, each a sample as markup and its label as plain text."""
    spans = "".join(f"<span>{sample}{escape(label)}</span>" for sample, label in keys)
    return f'<div class="legend">{spans}</div>'


def fill_legend(labels: dict[str, str]) -> str:
    sample = '<svg width="22" height="12"><rect width="22" height="12" fill="url(#fill-{})"/></svg>'
    return legend_box((sample.format(fill), label) for fill, label in labels.items())


def bar(
    label: str,
    figure: str,
    shares: dict[str, float],
    *,
    interval: Sequence[float] | None,
    details: Sequence[str] = (),
    height: int = 22,
    address: str = "",
) -> str:
    """Shares stacked from the left, with the first one's interval as a whisker below."""
    marks, start = [f'<rect width="100%" height="{height}" class="track"/>'], 0.0
    for fill, share in shares.items():
        if share:
            marks.append(
                f'<rect x="{start:.2%}" width="{share:.2%}" height="{height}" '
                f'fill="url(#fill-{fill})" class="edge"/>'
            )
        start += share
    if interval:
        (low, high), y = interval, height + 5
        lines = [(low, high, y, y), (low, low, y - 3, y + 3), (high, high, y - 3, y + 3)]
        whisker = (
            '<line x1="{:.2%}" x2="{:.2%}" y1="{}" y2="{}" stroke="currentColor" '
            'stroke-width="1.5"/>'
        )
        marks += [whisker.format(*line) for line in lines]
    title = link(address, label) if address else tag("b" if details else "div", label)
    above = title + tag("span", figure)
    below = "".join(tag("span", detail) for detail in details)
    aria_label = escape(f"{label}: {figure}")
    return (
        f'<div class="bar"><header>{above}</header>'
        f'<svg width="100%" height="{height + 9}" role="img" aria-label="{aria_label}">'
        f'{"".join(marks)}</svg><div class="note">{below}</div></div>'
    )


def stroke(series: int) -> str:
    colour, dash = COLOURS[series % len(COLOURS)], DASHES[series % len(DASHES)]
    return f'stroke="{colour}" stroke-dasharray="{dash}" stroke-width="2.5" fill="none"'


def line_legend(series: dict[str, int]) -> str:
    sample = '<svg width="34" height="10"><path d="M0 5H34" {}/></svg>'
    return legend_box((sample.format(stroke(number)), name) for name, number in series.items())


class Plot(NamedTuple):
    x: Axis
    y: Axis

    def place(self, point: Point) -> tuple[str, str]:
        x, y = self.x.percent(point[0]), self.y.percent(point[1])
        return f"{x:.2f}", f"{HEIGHT * (1 - y / 100):.1f}"

    def line(self, points: Sequence[Point], series: int) -> str:
        """A line, in an inner picture that stretches with the page and clips at the axes."""
        path = " ".join(",".join(self.place(point)) for point in points)
        return (
            f'<svg height="{HEIGHT}" viewBox="0 0 100 {HEIGHT}" preserveAspectRatio="none">'
            f'<polyline points="{path}" {stroke(series)} vector-effect="non-scaling-stroke"/></svg>'
        )

    def segment(self, start: Point, end: Point, style: str = "rule") -> str:
        (x1, y1), (x2, y2) = self.place(start), self.place(end)
        return f'<line x1="{x1}%" y1="{y1}" x2="{x2}%" y2="{y2}" class="{style}"/>'

    def band(self, start: float, end: float, fill: str) -> str:
        left, right = self.x.percent(start), self.x.percent(end)
        return (
            f'<rect x="{left:.2f}%" width="{right - left:.2f}%" height="{HEIGHT}" '
            f'fill="url(#fill-{fill})" opacity=".35" class="band"/>'
        )

    def text(self, point: Point, text: str) -> str:
        """A label beside the point, on the side with more room."""
        x, y = self.place(point)
        anchor, shift = ("end", -7) if float(x) > 80 else ("start", 7)
        return (
            f'<text class="mark" x="{x}%" y="{y}" dx="{shift}" dy="-6" text-anchor="{anchor}">'
            f"{escape(text)}</text>"
        )

    def dot(self, point: Point, text: str) -> str:
        x, y = self.place(point)
        return f'<circle cx="{x}%" cy="{y}" r="4.5" class="dot"/>{self.text(point, text)}'

    def guides(self, labels: Sequence[tuple[float, str]]) -> list[str]:
        """Upright lines, named above the plot where no line runs. A crowded name is left out."""
        marks: list[str] = []
        taken: list[tuple[float, float]] = []
        for value, text in labels:
            marks.append(self.segment((value, 0), (value, self.y.ticks[-1]), "guide"))
            x, half = self.x.percent(value), 1.5 * len(text)  # its width on a phone, in per cent
            if all(abs(x - other) > half + reach for other, reach in taken):
                taken.append((x, half))
                marks.append(
                    f'<text class="mark" x="{x:.2f}%" y="-7" '
                    f'text-anchor="middle">{escape(text)}</text>'
                )
        return marks

    def figure(self, marks: Sequence[str], legend: str) -> str:
        """The plot with its axes. `marks` and `legend` are markup made by this module."""
        frame = []
        for tick in self.y.ticks:
            ends = (self.x.ticks[0], tick), (self.x.ticks[-1], tick)
            frame.append(self.segment(*ends, "grid" if tick else "rule"))
            y, label = self.place((0, tick))[1], self.y.label(tick)
            frame.append(f'<text x="-6" y="{y}" dy="4" text-anchor="end">{label}</text>')
        for tick in self.x.ticks:
            x, label = self.place((tick, 0))[0], self.x.label(tick)
            frame.append(f'<text x="{x}%" y="{HEIGHT + 17}" text-anchor="middle">{label}</text>')
        across, up = escape(self.x.title), escape(self.y.title)
        aria_label = f"{up} against {across}"
        return (
            f'<figure><p class="note">↑ {up}</p><div class="plot">'
            f'<svg width="100%" height="{HEIGHT + 62}" role="img" aria-label="{aria_label}">'
            f'<g transform="translate(0 20)">{"".join([*frame, *marks])}'
            f'<text x="100%" y="{HEIGHT + 36}" text-anchor="end">{across} →</text>'
            f"</g></svg></div>{legend}</figure>"
        )
