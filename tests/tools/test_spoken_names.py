import numpy as np
import pytest

import evenhand

ROWS = np.arange(600)
TABLE = {
    "veteran": ROWS % 2,
    "disabled": np.where(ROWS % 2, "yes", "no"),
    "sex": np.where(ROWS % 2, "F", "M"),
    "job": np.where(ROWS < 300, "clerk", "driver"),
    "hired": (ROWS % 2 == 0) | (ROWS % 3 == 0),
    "pay": 900 - 100 * (ROWS % 2) + ROWS % 37,
}


@pytest.mark.parametrize(
    ("by", "worse", "better"),
    [("veteran", "veteran=1", "veteran=0"), ("disabled", "disabled=yes", "disabled=no"), ("sex", "F", "M")],
)
def test_a_sentence_gives_a_bare_value_its_column(by, worse, better):
    def said(result, lang="en"):
        return " ".join(result.to_text(lang).split())

    hiring = evenhand.audit(TABLE, by=by, decision="hired", within="job")
    assert f"In {worse}, 33 in 100 were selected (100 of 300), against 100 in 100 in {better} " in said(
        hiring
    )
    assert f"the selection rate of {worse} is 0.33 times that of {better}." in said(hiring)
    assert f" {worse} 집단은 33명" in said(hiring, "ko")
    assert f" in {worse}, against " in said(evenhand.audit(TABLE, by=by, amount="pay"))
    assert f" {worse} (300)" in said(evenhand.proxies(TABLE, by=by, inputs=["pay"]))
    assert hiring["n", worse.rpartition("=")[2]] == 300
