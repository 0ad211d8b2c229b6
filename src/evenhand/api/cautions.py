"""When a policy does what was asked, but that is unlikely to be what was meant."""

import warnings

from evenhand.core.policy.decided import Decided
from evenhand.text.language import Language
from evenhand.text.thresholds.applied import doubts


class PolicyWarning(UserWarning):
    """The rule is not useful, or the scores or IDs to decide look like the wrong ones."""


def warn_of_doubts(decided: Decided) -> None:
    for doubt in doubts(decided, Language.EN):
        warnings.warn(doubt.text, PolicyWarning, stacklevel=4)  # the caller of the policy's method
