"""This package finds out what a pattern is, what it holds and what becomes of it. It works on trees, below `Pattern`.

`Pattern` reaches the modules named in `__init__.pyi` as attributes of this package. Each is imported on first use,
because they load the compiler's runtime, which converting a file should not wait for.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
