"""Files and dataframes in, checked columns or counts out.

`readers` give a header and raw cells, and judge nothing. The rules are here, once, in NumPy.
"""
