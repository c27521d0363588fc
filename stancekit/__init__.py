"""Few-shot stance detection from what people write and whom they talk to.

`__init__.pyi` lists the whole public API. Each name is imported when first used, so start-up stays quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
