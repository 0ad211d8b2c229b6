"""When a policy does what was asked, but that is unlikely to be what was meant."""

import warnings

from evenhand.core.policy.record import PolicyRecord
from evenhand.tables.deciding_faults import Tally
from evenhand.text.language import Language
from evenhand.text.thresholds.applied import beyond_range


class PolicyWarning(UserWarning):
    """The rule is not useful, or the scores look unlike those that it was fitted on."""


def warn_if_rescaled(record: PolicyRecord, tally: Tally) -> None:
    if tally.looks_rescaled:
        text = beyond_range(record, tally.beyond, int(tally.cells.sum()), Language.EN)
        warnings.warn(text, PolicyWarning, stacklevel=4)  # past this, a helper and the policy's method
