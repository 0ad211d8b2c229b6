from evenhand.cli.columns import column_names


def test_lists_are_split_at_commas_outside_quotes():
    given = 'age, "pay, gross",', "", "job"
    assert column_names(given) == ["age", "pay, gross", "job"]
