"""National plate formats. Sizes are in millimetres, near those of each country's standard."""

import random
import string
from collections.abc import Callable
from dataclasses import dataclass, replace

from gatepost.training.synthetic_plates.canvas import Canvas
from gatepost.training.synthetic_plates.trim import (
    artwork,
    captions,
    city_strip,
    country_band,
    expiry_line,
    region_band,
    region_box,
    tabs,
    top_band,
)


@dataclass(frozen=True)
class Field:
    """The room for one line, and the size of a digit and of the gap after it."""

    left: float
    right: float
    top: float
    height: float
    width: float
    gap: float


@dataclass(frozen=True)
class Format:
    size: tuple[float, float]
    fields: tuple[Field, ...]
    patterns: str
    """Alternatives parted by ";", in the notation of lines.py. "/" starts a row and "|" a field in the same row."""
    typefaces: str
    """Alternatives parted by spaces; "font" is any installed font."""
    trim: tuple[Callable[[Canvas], None], ...] = ()
    letters: str = string.ascii_uppercase
    dark_share: float = 0.03
    accent_share: float = 0.0
    fixed_pitch_share: float = 0.6
    frame_share: float = 0.2

    @property
    def two_rows(self) -> bool:
        return "/" in self.patterns


def _rows(left: float, right: float, tops: tuple[float, float], *digit: float) -> tuple[Field, ...]:
    return tuple(Field(left, right, top, *digit) for top in tops)


_DIES = "squarish squarish squarish oval oval oval narrow font"
_ANY = "mixed mixed mixed font font font fe wright din narrow squarish oval"
_AMERICA = Format(
    (305, 152),
    (Field(14, 291, 47, 69, 31, 7),),
    "9LLL999;9LLL999;LLL 9999;LLL-9999;LLL*9999;LLL 999;999 LLL;999-LLL;LLL*999;999*LLL;LL9*L999;LL 99999;L99 LLL;"
    "LLLL*999;9LL L99;999 9999;L99 9999;999999;9L99999;LLL&L99;999&LLL;LL9 L9L;9LL9999;99L-999;LLL9999;L999999;9LLL99",
    _DIES,
    (artwork, captions, tabs),
    dark_share=0.1,
    fixed_pitch_share=0.85,
    frame_share=0.4,
)
_SPECIAL = ":9999;:99999;:L9999;9999:;99999:;999:999;99:L99;&:9999;&9999:;&XXXXX;&LL999;&XXXX;XXXX&;L999:;LL&LLL"
_VANITY = "LL;XXX;LLLL;LLLLL;LLLLLL;LLLLLLL;LLLLLLL;LLLLLLLL;XXXXXX;XXXXXXX;LL LLLL;LLL LLL;LLLL LL;LLLLL9;L LLLLL"
_EUROPE = Format((520, 110), (Field(54, 508, 17, 76, 44, 10),), "", "din din narrow mixed font", (country_band,))
_GERMANY = replace(_EUROPE, typefaces="fe", accent_share=0.12, fixed_pitch_share=1)
_BRITAIN = replace(_EUROPE, typefaces="wright", letters="ABCDEFGHJKLMNOPRSTUVWXY" * 3 + "IQZ", fixed_pitch_share=0)
_TWO_BANDS = replace(_EUROPE, fields=(Field(52, 468, 17, 76, 42, 9),), trim=(country_band, region_band))
_RUSSIA = Format(
    (520, 112),
    (Field(22, 374, 19, 76, 45, 10), Field(392, 508, 14, 58, 33, 7)),
    "l_999_ll|99;l999ll|999;l_999_ll|999;l999ll|99;l999ll|99;ll_999|99;ll_9999|99",
    "gost gost gost gost din",
    (region_box,),
    "ABCEHKMOPTXY",
)
_BRAZIL = Format((400, 130), (Field(18, 382, 47, 63, 41, 8),), "LLL-9999;LLL,9999;LLL 9999", "wright wright din")
_MERCOSUR = Format(
    (400, 130), (Field(30, 384, 46, 66, 42, 7),), "LLL9L99;LLL9L99;LL 999 LL;LLL 9999", "fe", (top_band,)
)
_VIETNAM = "fe din narrow narrow oval mixed font"

# Each format has its share of all plates, in percent, chosen by judgement.
FORMATS: list[tuple[float, Format]] = [
    (15, _AMERICA),
    (4, replace(_AMERICA, patterns=_SPECIAL)),
    (5, replace(_AMERICA, patterns=_VANITY, letters=string.ascii_uppercase + "AEIOODNRST")),
    (4.5, replace(_GERMANY,
                  patterns="L%LL 9999;LL%LL 999;LLL%LL 99;LL%L 9999;LLL%L 999;L%LL 999;LL%LL_9999;LL%LL 999L")),
    (2, replace(_BRITAIN, patterns="LL99 LLL;LL99 LLL;L999 LLL", fields=(Field(52, 508, 15, 79, 50, 11),))),
    (2.5, replace(_BRITAIN, patterns="LL99 LLL;LL99 LLL;L999 LLL;LLL 999L;LLL 9999;L9 LLL;999 LLL", trim=(),
                  fields=(Field(14, 506, 15, 79, 50, 11),))),
    (3, replace(_TWO_BANDS, patterns="LL-999-LL;LL-999-LL;LL*999LL;LL 999LL;9999 LL 99;999 LLL 99")),
    (3.5, replace(_EUROPE,
                  patterns="9999 LLL;9999  LLL;LL*99999;LLL*9999L;LL*999LL;LLL*LL99;9L9%9999;9LL%9999;LL-999LL")),
    (2.5, replace(_EUROPE, patterns="99-LLL-9;99-LL-LL;LL-999-L;9-LLL-99;9-LLL-999;LL 99 LLL;"
                                    "L 999 LLL;99,LL,99;99,999,99")),
    (2, replace(_EUROPE, patterns="LLL 999;LLL 99L;LLL-999;LL 99999;LL 99 999;LL*999-LL;L*99999L", accent_share=0.2,
                typefaces="din fe mixed font")),
    (2, replace(_EUROPE, patterns="99 LLL 99;99 LL 9999;99 L 9999;LL 9999 LL;LL*9999LL;99-L-99999;9999 LL-9")),
    (1, Format((340, 200), _rows(46, 326, (16, 110), 75, 44, 10), "LL%/LL 999;LLL/LL 99;LL/999LL;9999/LLL;LL 99/LLL",
               "fe fe din narrow", (country_band,))),
    (1, Format((285, 203), _rows(14, 271, (14, 110), 79, 50, 11), "LL99/LLL;L999/LLL;LLL/999L", "wright")),
    (9, _RUSSIA),
    (1, replace(_RUSSIA, size=(290, 170), patterns="l999/ll|99;l999/ll|999;9999/ll|99", fields=(
        Field(20, 270, 12, 64, 42, 11), Field(16, 150, 92, 64, 42, 11), Field(168, 280, 92, 48, 30, 7)))),
    (4, replace(_BRAZIL, trim=(city_strip,), dark_share=0.18, fixed_pitch_share=0.5)),
    (2.3, replace(_MERCOSUR, fixed_pitch_share=1)),
    (1, Format((294, 129), (Field(16, 278, 38, 64, 34, 7),), "LLL 999;LL,LL*99;LLL-999;L9L-999;LLL-9999",
               "din fe mixed", (captions,), dark_share=0.4)),
    (1, replace(_AMERICA, patterns="LLL-99-99;LLL-999-L;999-LLL;L99-LLL;LL-99-999")),
    (1, Format((187, 136), _rows(14, 173, (34, 84), 42, 28, 7), "LLL/9999", "wright din", (city_strip,),
               dark_share=0.15)),
    (0.7, Format((200, 170), _rows(16, 184, (44, 106), 53, 34, 7), "LLL/9L99;L99/9LLL", "fe", (top_band,))),
    (6.5, Format((190, 140), _rows(9, 181, (10, 76), 55, 24, 7),
                 "99-L9/999.99;99-L9/999.99;99-LL/999.99;99-L9/9999;99*L9/999.99;99-LL/9999", _VIETNAM)),
    (2.3, Format((300, 185), _rows(14, 286, (18, 104), 65, 38, 10), "99L/999.99;99L/9999;99LL/999.99", _VIETNAM,
                 dark_share=0.1)),
    (1.2, Format((490, 110), (Field(16, 474, 20, 70, 40, 10),), "99L-999.99;99L-9999;99LL-999.99", _VIETNAM)),
    (1.7, Format((310, 180), _rows(26, 296, (16, 98), 65, 38, 9), "LL 99/LL 9999;LL99L/L9999;LL,99/L,9999;LL99LL/9999",
                 "din font font mixed")),
    (0.8, Format((500, 120), (Field(30, 488, 26, 68, 36, 7),), "LL 99 LL 9999;LL99LL9999;LL 99 L 9999", "din font")),
    (1.2, Format((280, 180), _rows(14, 266, (16, 98), 66, 44, 9), "LLL/9999;LL/9999 L;LLL/999", "font font wright",
                 dark_share=0.85)),
    (2.3, Format((395, 135), (Field(18, 377, 16, 64, 33, 8),), "L  9999  LL;L 9999 LLL;LL 9999 LL;LL 9999 LLL;L 999 LL",
                 "din narrow oval squarish fe font", (expiry_line,), dark_share=0.65)),
    (2.5, Format((440, 140), (Field(14, 426, 25, 90, 45, 12),), "#L,X9999;#L,XXXXX;#L*LX9999", "din narrow oval",
                 dark_share=0.6, fixed_pitch_share=1)),
    (1.5, Format((520, 110), (Field(30, 490, 15, 80, 48, 9),), "99# 9999;999# 9999;99#999 99", "din font mixed")),
]  # fmt: skip
FREE_SHARE = 12  # Percent, chosen by judgement; it keeps the national formats from being over-learned.


def free_format(rng: random.Random, two_rows: bool) -> Format:
    """A layout and a pattern that no country uses."""
    groups = [rng.choice("LL99X") * rng.randint(2 if two_rows else 1, 4) for _ in range(rng.choice([2, 2, 3]))]
    left, trim = rng.choice([(14, ()), (14, (captions,)), (14, (artwork, captions)), (50, (country_band,))])
    if two_rows:
        height, pattern = rng.uniform(200, 320), f"{groups[0]}/{'_'.join(groups[1:])}"
        tall = height * rng.uniform(0.3, 0.37)
        fields = _rows(left, 386, (0.45 * height - tall, 0.55 * height), tall, tall * rng.uniform(0.45, 0.7), tall / 7)
    else:
        pattern = "".join(group + rng.choice(["", " ", " ", "-", ",", "*", "%"]) for group in groups[:-1]) + groups[-1]
        height = rng.uniform(82, 200)
        tall = min(0.8 * height, rng.uniform(58, 95))
        top = (height - tall) * rng.uniform(0.3, 0.7)
        fields = (Field(left, 386, top, tall, tall * rng.uniform(0.42, 0.72), tall * rng.uniform(0.06, 0.2)),)
    return Format((400, height), fields, pattern, _ANY, trim, dark_share=0.17)
