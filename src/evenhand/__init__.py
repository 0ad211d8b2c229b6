"""See where a model treats groups differently, how sure that is, and what each fix costs."""

import lazy_loader

from evenhand import old_pickles
from evenhand.version import __version__ as __version__

# The public names are in __init__.pyi. Each loads on first use, so that `import evenhand` is instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

old_pickles.install()
