"""Finding subgroups whose rate is worse than elsewhere: one half of the rows suggests, the other confirms."""
