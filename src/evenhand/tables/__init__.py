"""Files and dataframes in, checked columns or counts out."""
