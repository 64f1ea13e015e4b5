"""Names the cells of a table's rows, so that a phone can show each row as a card without the table's headings."""

import re
from collections.abc import Sequence

from markupsafe import Markup, escape

_CELL = re.compile(r"<t[dh]\b")


def labelled(rows: Markup, headings: Sequence[str]) -> Markup:
    """Gives each cell its column's heading as `data-label`. Users' text is escaped already, so it holds no tag."""

    def label_cells(row: str) -> str:
        names = iter(headings)
        return _CELL.sub(lambda cell: f'{cell[0]} data-label="{escape(next(names, ""))}"', row)

    return Markup("</tr>".join(map(label_cells, str(rows).split("</tr>"))))
