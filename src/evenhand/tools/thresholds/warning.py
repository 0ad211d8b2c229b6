"""The warning that a policy gives."""

import warnings


class PolicyWarning(UserWarning):
    """The rule is not useful, its decisions have drifted, or the scores or IDs look like the wrong ones.

    Examples:
        >>> import warnings
        >>> rows = {"by": ["F", "M"] * 50, "label": [0, 0, 1, 1] * 25, "score": [0.2, 0.2, 0.8, 0.8] * 25}
        >>> policy = evenhand.fit_thresholds(**rows, max_gap=0.05, confidence=None)
        >>> with warnings.catch_warnings(record=True, action="always") as caught:
        ...     decisions = policy.decide(by=rows["by"], score=[20, 20, 80, 80] * 25)  # another scale
        >>> caught[0].category is evenhand.PolicyWarning
        True
    """

    korean = ""


def warn(english: str, korean: str, stacklevel: int) -> None:
    warning = PolicyWarning(english)
    warning.korean = korean
    warnings.warn(warning, stacklevel=stacklevel + 1)
