"""Stands in for each of proctor's modules, and runs its code. PYTEST_DONT_REWRITE

The code gets a file name in angle brackets, which coverage.py does not measure. Otherwise it would
lower the user's coverage.
"""

from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any


def _renamed(code: Any) -> Any:
    inner = [_renamed(each) if isinstance(each, CodeType) else each for each in code.co_consts]
    return code.replace(co_filename="<proctor>", co_consts=tuple(inner))


exec(_renamed(SourceFileLoader(__name__, __file__[:-3] + "-code.txt").get_code(__name__)))
