"""Files and dataframes in, checked columns or counts out.

`readers` give a header and raw cells. The rules on rows and values are here, once, in NumPy.
"""
