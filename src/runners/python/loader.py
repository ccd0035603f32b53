"""Stands in for each of proctor's modules, and runs its code. PYTEST_DONT_REWRITE

The code gets a file name in angle brackets, which coverage.py does not measure. Otherwise it would
lower the user's coverage.
"""

import sys
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any


def _renamed(code: Any) -> Any:
    inner = [_renamed(each) if isinstance(each, CodeType) else each for each in code.co_consts]
    return code.replace(co_filename="<proctor>", co_consts=tuple(inner))


# The folder is proctor's own, so the compiled code is kept whatever the user chose for theirs.
_chosen, sys.dont_write_bytecode = sys.dont_write_bytecode, False
_code = SourceFileLoader(__name__, __file__[:-3] + "-code.txt").get_code(__name__)
sys.dont_write_bytecode = _chosen
exec(_renamed(_code))
