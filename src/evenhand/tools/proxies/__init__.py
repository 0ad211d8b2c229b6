"""Which columns give a group away?"""
