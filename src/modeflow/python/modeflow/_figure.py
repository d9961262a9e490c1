"""Figures, drawn by gnuplot as those of the command line are."""

import html
import uuid
from pathlib import Path

from modeflow import _core
from modeflow._values import PathLike


class Figure:
    """Shows itself in a notebook. It is drawn only then, or when it is saved."""

    def __init__(self, figure: _core.Figure) -> None:
        self._figure = figure
        self.title: str = figure.title
        self.caption: str = figure.caption

    def save(
        self, path: PathLike, *, width: float | None = None, height: float | None = None, font_size: float = 9
    ) -> Path:
        """Write an .svg, .pdf or .png file. The width and height are in inches, the font size in points."""
        file = Path(path)
        file.write_bytes(self._figure.image(file.suffix[1:], width, height, font_size))
        return file

    def _repr_html_(self) -> str:
        try:
            # All the figures of a notebook share one set of ids.
            drawn = self._figure.inline_svg(f"m{uuid.uuid4().hex[:8]}")
        except ValueError as error:
            return f"<p>{html.escape(str(error))}</p>"
        return f'<div style="background:white;color:black;max-width:50em">{drawn}</div>'

    def __repr__(self) -> str:
        return f"<modeflow.Figure {self._figure.id!r}: {self.title}>"
