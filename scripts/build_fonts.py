"""Rebuild templates/fonts from the Noto CJK collections (Debian: fonts-noto-cjk).

    python scripts/build_fonts.py TTC_DIRECTORY

Each of two faces (Song for text, Hei for headings and bold) is split into three files: the common simplified
characters in mainland forms, the common traditional ones in Taiwan's forms, and all the other ideographs.
Outlines are converted to TrueType, which PDF writers embed far faster than CFF.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection

OUTPUT_DIRECTORY = Path(__file__).resolve().parent.parent / "templates" / "fonts"
SOURCE_FILE_NAMES = {"Song": "NotoSerifCJK-Regular.ttc", "Hei": "NotoSansCJK-Bold.ttc"}
SUBSETS = ("SC", "TC", "Rare")
SYMBOL_RANGES = [(0x20, 0x7E), (0xA0, 0xFF), (0x2010, 0x203B), (0x2460, 0x2473), (0x3000, 0x30FF), (0xFF01, 0xFF5E)]
SPACES = {0x20, 0xA0, 0x3000}  # Pango sets a space in the font of the text before it.
IDEOGRAPH_RANGES = [(0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x3FFFF)]


def expand_ranges(ranges):
    """Return the code points of the inclusive (first, last) `ranges`."""
    return {code for first, last in ranges for code in range(first, last + 1)}


def decode_code_points(encoding, first, last):
    """Return the code points of the characters whose two-byte codes in `encoding` are `first` to `last`."""
    texts = (code.to_bytes(2, "big").decode(encoding, "ignore") for code in range(first, last + 1))
    return {ord(text) for text in texts if len(text) == 1 and ord(text) > 0x7F}


def build_font(source_directory, face, subset):
    """Write the TrueType font of `face` for the character `subset`, which is "SC", "TC" or "Rare"."""
    simplified = decode_code_points("gb2312", 0xA1A1, 0xF7FE) | expand_ranges(SYMBOL_RANGES)
    traditional = decode_code_points("big5", 0xA140, 0xC67E) | expand_ranges(SYMBOL_RANGES)
    rare = expand_ranges(IDEOGRAPH_RANGES) - simplified - traditional | SPACES
    requested = {"SC": simplified, "TC": traditional, "Rare": rare}[subset]
    region = "CJK TC" if subset == "TC" else "CJK SC"
    fonts = TTCollection(source_directory / SOURCE_FILE_NAMES[face], lazy=True).fonts
    source = next(font for font in fonts if font["name"].getDebugName(1).endswith(region))
    cmap = {code: name for code, name in source.getBestCmap().items() if code in requested}
    outlines = source.getGlyphSet()
    glyphs = {}
    for name in dict.fromkeys([".notdef", *cmap.values()]):
        pen = TTGlyphPen(None)
        outlines[name].draw(Cu2QuPen(pen, max_err=1.0, reverse_direction=True))
        glyphs[name] = pen.glyph()

    font = FontBuilder(source["head"].unitsPerEm, isTTF=True)
    font.updateHead(created=source["head"].created, modified=source["head"].modified)
    font.font.recalcTimestamp = False
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap(cmap)
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics({name: (outlines[name].width, glyph.xMin) for name, glyph in glyphs.items()})
    # These are STIX's vertical metrics, so that a line's baseline does not depend on which fonts it uses.
    font.setupHorizontalHeader(ascent=1055, descent=-455)
    font.setupOS2(sTypoAscender=1055, sTypoDescender=-455, usWinAscent=1100, usWinDescent=280, fsType=0)
    font.setupNameTable(
        {
            "familyName": f"Labreport {face} {subset}",
            "styleName": "Regular",
            "psName": f"Labreport{face}{subset}",
            "copyright": source["name"].getDebugName(0),
            "licenseDescription": source["name"].getDebugName(13),
        }
    )
    font.setupPost(keepGlyphNames=False)
    font.save(OUTPUT_DIRECTORY / f"{face}-{subset}.ttf")


if __name__ == "__main__":
    OUTPUT_DIRECTORY.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        source_directory = Path(sys.argv[1])
        futures = [
            pool.submit(build_font, source_directory, face, subset) for face in SOURCE_FILE_NAMES for subset in SUBSETS
        ]
        for future in futures:
            future.result()
