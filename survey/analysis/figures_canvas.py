"""What every chart shares: its size, type, colours, heading and file formats."""

import io
import re
import textwrap
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from tutor.pipeline.conditions import CONDITIONS

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

# Okabe and Ito's, one for each arm. Neighbours differ in lightness too, for printing in grey.
COLOURS = ("#0072b2", "#e69f00", "#c8c8c8", "#009e73", "#f0e442", "#cc79a7")
INK, MUTED, WARNING = "#1a1a1a", "#555555", "#b03000"
WIDTH = 5.2  # inches: a journal's text block, and still legible on a phone
WIDER_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "PingFang SC",
    "WenQuanYi Zen Hei",
)
STYLE = {
    "text.parse_math": False,  # a researcher's "$" is a dollar
    "text.usetex": False,
    "font.size": 10,
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "figure.facecolor": "white",  # also on a dark page
    "axes.facecolor": "white",
    "savefig.transparent": False,
    "legend.frameon": False,
    "svg.hashsalt": "metacrit",  # the same data gives the same file
}
_drawing = threading.Lock()  # matplotlib's settings are the whole process's


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    table: "pd.DataFrame"  # the numbers in the picture
    note: str
    marks: str  # such as "Simulated"
    draw: "Callable[[Figure, pd.DataFrame], None]"

    def svg(self) -> bytes:
        return self._render(
            "svg", metadata={"Title": f"{self.title}. {self.marks}".strip(), "Date": None}
        )

    def png(self) -> bytes:
        return self._render(
            "png", dpi=300, metadata={"Title": self.title, "Description": self.marks}
        )

    def _render(self, format: str, **options: Any) -> bytes:
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        # Outlines look the same everywhere, but for a script that our font may lack, the viewer's
        # own fonts do better.
        foreign = any(ord(letter) > 0x2E80 for letter in self.table.to_csv())
        data = io.BytesIO()
        style: Any = STYLE | {
            "font.family": _fonts(),
            "svg.fonttype": "none" if foreign else "path",
        }
        with _drawing, rc_context(style):
            warnings.filterwarnings("ignore", "Glyph .* missing from", UserWarning)
            figure = Figure(figsize=(WIDTH, 4), layout="constrained")
            self.draw(figure, self.table)
            self._frame(figure)
            figure.savefig(data, format=format, **options)
        return data.getvalue()

    def _frame(self, figure: Any) -> None:
        """The heading and the note get bands of their own, in inches, so that no chart can run into
        them.
        """
        note = textwrap.wrap(self.note, 74)
        top = 0.58 if self.marks else 0.38
        bottom = 0.1 + 0.16 * len(note)
        height = figure.get_figheight() + top + bottom
        figure.set_figheight(height)
        figure.get_layout_engine().set(
            rect=(0.01, bottom / height, 0.98, 1 - (top + bottom) / height)
        )
        figure.text(0.02, 1 - 0.1 / height, self.title, va="top", size=12, weight="bold")
        figure.text(
            0.02, 1 - 0.35 / height, self.marks, va="top", size=9, weight="bold", color=WARNING
        )
        figure.text(0.02, 0.07 / height, "\n".join(note), va="bottom", size=9, color=MUTED)


@cache
def _fonts() -> list[str]:
    from matplotlib.font_manager import get_font_names

    return [
        "DejaVu Sans",
        *(name for name in WIDER_FONTS if name in get_font_names()),
        "sans-serif",
    ]


def title_of(arm: str) -> str:
    """An arm that is named after a condition has that condition's title."""
    return CONDITIONS[arm].title if arm in CONDITIONS else arm


def label(text: str, width: int, lines: int = 3) -> str:
    """A researcher's words, fitted to the space."""
    printable = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text)
    return "\n".join(textwrap.wrap(printable, width, max_lines=lines, placeholder="…"))
