"""The picture of a table as pixels."""

import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from fantan.engine.game import Game, View
from fantan.render.shapes import PIP_OUTLINES, Box, Label, Pip
from fantan.render.svg import HEIGHT, WIDTH, table_shapes

_ZOOM = 2  # Pillow does not smooth edges, so draw large and shrink
_NORDIC = str.maketrans({"æ": "ae", "ø": "o", "Æ": "Ae", "Ø": "O"})


def render_image(source: Game | View) -> NDArray[np.uint8]:
    """The table as an RGB array of shape (688, 1200, 3). A game shows every hand, and a view its own."""
    image = Image.new("RGB", (WIDTH * _ZOOM, HEIGHT * _ZOOM))
    pen = ImageDraw.Draw(image)
    for shape in table_shapes(source):
        x, y = shape.x * _ZOOM, shape.y * _ZOOM
        match shape:
            case Box():
                corners = x, y, x + shape.width * _ZOOM, y + shape.height * _ZOOM
                line_width = round(shape.line_width * _ZOOM)
                pen.rounded_rectangle(corners, shape.radius * _ZOOM, shape.fill, shape.line, line_width)
            case Pip():
                size = shape.size * _ZOOM
                for outline in PIP_OUTLINES[shape.suit]:
                    pen.polygon(
                        [(x + size * across, y + size * down) for across, down in outline], shape.fill
                    )
            case Label():
                text = _in_plain_letters(shape.text)
                pen.text((x, y), text, shape.fill, _font(shape.size), anchor="mm", stroke_width=0.4)
    return np.array(image.reduce(_ZOOM))


def _in_plain_letters(text: str) -> str:
    """Pillow's own font has no accents, and a contract's name may."""
    letters = unicodedata.normalize("NFKD", text).translate(_NORDIC)
    return "".join(sign if sign.isascii() else "?" for sign in letters if not unicodedata.combining(sign))


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size * _ZOOM)
