"""Reading the HTML report as a person would. Plots are read back through their own axes."""

import json
import math
import re

import numpy as np
from browser import DESKTOP, PHONE

PLOT = """((plot) => {
    const all = (selector) => [...plot.querySelectorAll(selector)];
    const ticks = (kind, key) => all(kind).map((t) => [+t.getAttribute(key), t.textContent]);
    const box = (node) => { const b = node.getBBox(); return [b.x, b.y, b.width, b.height]; };
    return {
        titles: all(".x-title, .y-title").map((title) => title.textContent),
        x: ticks(".tick:not(.end)", "x"),
        y: ticks(".tick.end", "y").map(([y, label]) => [y - 4, label]),
        marks: all("rect, circle, path").map((node) => [node.getAttribute("class"), ...box(node)]),
    };
})"""
LAYOUT = """({
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    colours: ["backgroundColor", "color"].map((key) => getComputedStyle(document.body)[key]),
    cut: [...document.querySelectorAll("svg.plot text")].filter((text) => {
        const [own, card] = [text, text.closest(".card")].map((n) => n.getBoundingClientRect());
        return own.left < card.left || own.right > card.right || own.bottom > card.bottom;
    }).length,
})"""


class Plot:
    def __init__(self, browser, card):
        self.drawn = browser.value(f"{PLOT}(document.querySelector('.{card} svg.plot'))")
        self.titles = self.drawn["titles"]

    def boxes(self, name):
        return np.array([box for classes, *box in self.drawn["marks"] if classes == name])

    def read(self, axis, places, log=False):
        """The values that a reader would take from the axis."""
        ticks = [(place, float(label.replace("−", "-"))) for place, label in self.drawn[axis]]
        ticks = [(place, math.log10(v) if log else v) for place, v in ticks if v or not log]
        values = np.polyval(np.polyfit(*zip(*ticks, strict=True), 1), places)
        return 10**values if log else values

    def points(self, name, log_x=True):
        x, y, width, height = self.boxes(name).T
        return self.read("x", x + width / 2, log_x), self.read("y", y + height / 2, True)


def assert_fits_and_follows_the_theme(page):
    for size, scheme in (DESKTOP, "light"), (PHONE, "dark"):
        page.look(size, scheme)
        layout = page.value(LAYOUT)
        ground, ink = (np.mean([*map(int, re.findall(r"\d+", c))]) for c in layout["colours"])
        assert (layout["overflow"], layout["cut"]) == (0, 0)
        assert ground - ink > 150 if scheme == "light" else ink - ground > 150


def first_screen(page):
    """The text that a phone shows without scrolling."""
    page.look(PHONE)
    return page.value("""[...document.querySelectorAll("#overview :is(h1, p, li)")]
        .filter((n) => n.checkVisibility() && n.getBoundingClientRect().bottom <= innerHeight)
        .map((node) => node.textContent).join(" ")""")


def choose(page, **fields):
    page.value(f"""for (const [name, value] of Object.entries({json.dumps(fields)})) {{
        document.forms[0].elements[name].value = value;
        document.forms[0].dispatchEvent(new Event("input"));
    }}""")
    links = page.value("[...document.querySelectorAll('.cases a')].map((a) => a.hash)")
    return sorted(link.split("/")[1] for link in links)
