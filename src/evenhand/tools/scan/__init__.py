"""In which subgroups is a rate worse?"""
