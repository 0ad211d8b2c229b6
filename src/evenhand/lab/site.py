"""Everything that a browser loads, whether the lab is served or exported."""

from typing import TYPE_CHECKING

from evenhand.lab.page_files import page_files
from evenhand.lab.runtime import runtime_files
from evenhand.language import Language
from evenhand.progress import progress

if TYPE_CHECKING:
    from evenhand.lab.dataset import Dataset


def site_files(dataset: "Dataset | None" = None, opens_in: Language | None = None) -> dict[str, bytes]:
    """The lab on `dataset`, or on Adult, by relative URL. With no language, it opens in the browser's."""
    runtime = runtime_files()
    with progress("Training the models that the page opens with"):
        return runtime | page_files(dataset, opens_in)
