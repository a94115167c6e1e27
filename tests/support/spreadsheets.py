"""Writers of workbooks. `sheets` maps each sheet name to its rows."""

import openpyxl
import xlwt
from odf import opendocument, table, text


def write_xlsx(path, sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)


def write_xls(path, sheets):
    workbook = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.add_sheet(name)
        for row_index, row in enumerate(rows):
            for column_index, value in enumerate(row):
                sheet.write(row_index, column_index, value)
    workbook.save(str(path))


def write_ods(path, sheets, repeat=1):
    """Write an OpenDocument workbook, in which each row and each cell is marked as occurring `repeat` times."""
    workbook = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        sheet = table.Table(name=name)
        workbook.spreadsheet.addElement(sheet)
        for row in rows:
            row_element = table.TableRow(numberrowsrepeated=repeat)
            sheet.addElement(row_element)
            for value in row:
                attributes = (
                    {"valuetype": "float", "value": value} if isinstance(value, float) else {"valuetype": "string"}
                )
                cell_element = table.TableCell(**attributes, numbercolumnsrepeated=repeat)
                row_element.addElement(cell_element)
                cell_element.addElement(text.P(text=value or ""))
    workbook.save(str(path))
