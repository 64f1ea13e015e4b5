"""A reader for each kind of file. Each gives the cells as the text that a spreadsheet would show.

No library reads xlsx, xls and ods and also tells all that an import must know. Calamine gives no number formats and no
merges in ods, gives a formula that was never calculated as a blank, and holds every blank cell of a sheet in memory.
"""
