"""Writes the workbooks in this folder again. It needs LibreOffice's `soffice`."""

import subprocess
import tempfile
from datetime import date
from pathlib import Path

from openpyxl import Workbook
from openpyxl.comments import Comment


def registry():
    book = Workbook()
    book.active.append(["How to fill in the list"])
    sheet = book.create_sheet("Vehicles")
    for row in [
        ["Parking list"],
        [],
        ["Car Reg", "Name", "Valid", None, "Status", "Banned", "Colour"],
        [None, None, "From", "Until"],
        ["AB12 CDE", "Café 1", date(2026, 9, 1), date(2027, 3, 4), "Suspended", False, "red"],
        ["CD34 EFG"],
        [12345, '=UPPER("unit 2")', None, "=DATE(2027,4,1)", '=IF(1,"","blocked")', "=1>0"],
        ["EF56 GHJ\nGH78 JKL", "Unit 3", None, "N/A", "Active"],
        [123456789012, "Unit 4"],
        ["TBC", "Unit 5"],
        ["Total", "=COUNTA(B5:B10)"],
        [],
        ["Ask at the office before you change this list"],
    ]:
        sheet.append(row)
    for cells in ["A1:G1", "A3:A4", "B3:B4", "C3:D3", "E3:E4", "F3:F4", "G3:G4", "B5:B6", "D5:D6", "E5:E6", "A13:G13"]:
        sheet.merge_cells(cells)
    sheet["A7"].number_format = sheet["A60000"].number_format = "000000"
    sheet["D5"].number_format = sheet["D7"].number_format = "mm/dd/yy"
    sheet["A5"].comment = Comment("Changed in May", "Office")
    sheet.row_dimensions[9].hidden = True
    return book


def failed_lookup():
    book = Workbook()
    book.active.append(["Plate", "Expiry"])
    book.active.append(["AB12CDE", "=NA()"])
    return book


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sources = [Path(folder, f"{make.__name__}.xlsx") for make in (registry, failed_lookup)]
        for make, path in zip((registry, failed_lookup), sources, strict=True):
            make().save(path)
        for kind in ("xlsx", "xls", "ods"):
            office = ["soffice", f"-env:UserInstallation={Path(folder).as_uri()}/profile", "--headless"]
            subprocess.run([*office, "--convert-to", kind, "--outdir", Path(__file__).parent, *sources], check=True)
