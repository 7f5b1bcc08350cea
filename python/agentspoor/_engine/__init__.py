"""The way to the Rust core: typed requests go in, and typed rows come out.

`requests` and `rows` hold only types. They are imported for type checking alone, because making
them would add to every command's start-up.
"""

from agentspoor import _core

__version__ = _core.__version__
HARNESSES = {description["name"]: description for description in _core.HARNESSES}
UNRECOGNISED = _core.UNRECOGNISED
EventSpool = _core.Spool
Masker = _core.Masker
Refused = _core.Refused
Relatives = _core.Relatives
about = _core.about
companions = _core.companions
extract = _core.extract
latest_record = _core.latest_record
mask = _core.mask
open_tables = _core.open_tables
read_small = _core.read_small
roots_behind = _core.roots_behind
