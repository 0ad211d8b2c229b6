"""Readers: each gives a table's header and raw cells, or their group-by.

`delimited`, `workbook` and `json_lines` need only the standard library and calamine, so a browser can run
them. `series`, `chunks` and `engine` bring in Polars.
"""
