"""Pictures and files that travel inside the page, within a budget of bytes."""

import base64
import gzip
import io
import mimetypes
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

PIXELS_PER_INCH = 105
"""On the page, where a figure's 9-point text is then about as large as a caption's."""
WIDEST_PICTURES = (3000, 2000, 1400, 1000, 700, 400, 200)
"""In pixels: tried in turn, if the pictures do not fit as they are."""
LARGEST_PLAIN_TEXT = 300_000
"""In bytes. A larger table is compressed."""


@dataclass(frozen=True)
class Picture:
    uri: str
    width: int
    height: int


@dataclass(frozen=True)
class Download:
    name: str
    uri: str


def pictures(folder: Path, names: Sequence[str], budget: int) -> dict[str, Picture]:
    paths = {name: folder / f"{name}.png" for name in names}
    for widest in (None, *WIDEST_PICTURES):
        found = {name: _picture(path, widest) for name, path in paths.items()}
        if sum(len(picture.uri) for picture in found.values()) <= budget:
            break
    return found


def downloads(root: Path, files: Sequence[str], budget: int) -> dict[str, Download]:
    """By path under `root`. The largest are left out if they do not all fit."""
    found = {}
    packed = {file: _download(root / file) for file in files}
    for file in sorted(packed, key=lambda file: len(packed[file].uri)):
        budget -= len(packed[file].uri)
        if budget >= 0:
            found[file] = packed[file]
    return found


def _picture(path: Path, widest: int | None) -> Picture:
    with Image.open(path) as image:
        size = [round(side / image.info["dpi"][0] * PIXELS_PER_INCH) for side in image.size]
        if widest is None:
            return Picture(_uri("image/png", path.read_bytes()), *size)
        image.thumbnail((widest, 4 * widest))
        image.convert("RGB").save(smaller := io.BytesIO(), "webp", quality=75, method=1)
    return Picture(_uri("image/webp", smaller.getvalue()), *size)


def _download(path: Path) -> Download:
    content = path.read_bytes()
    if path.suffix != ".pdf" and len(content) > LARGEST_PLAIN_TEXT:
        packed = gzip.compress(content, compresslevel=4, mtime=0)
        return Download(f"{path.name}.gz", _uri("application/gzip", packed))
    return Download(path.name, _uri(mimetypes.types_map[path.suffix], content))


def _uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
