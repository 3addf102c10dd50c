"""What the plots of every report share."""

import io

from matplotlib.figure import Figure
from matplotlib.text import Text

BLUE, GREY, INK, RED = "#2563d9", "#8a94a3", "#17202c", "#c0262d"
_WIDTH_IN = 9.0


def new_figure(height_in: float) -> Figure:
    return Figure((_WIDTH_IN, height_in), layout="constrained")


def as_png(figure: Figure, dpi: int = 130) -> bytes:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    for text in figure.findobj(Text):
        text.set_parse_math(False)  # a title with two $ signs is no formula
    figure.savefig(png := io.BytesIO(), format="png", dpi=dpi, metadata={"Software": None})
    return png.getvalue()
