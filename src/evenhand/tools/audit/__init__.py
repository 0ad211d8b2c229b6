"""Do groups differ?"""
