"""The lab: four `chapters`, written with `lesson` and put in a browser by `web`.

The modules here are the commands, and what the chapters share. The browser enters at `session`.
"""
