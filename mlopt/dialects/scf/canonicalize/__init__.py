"""Canonicalization of the scf dialect."""

from mlopt.dialects.scf.canonicalize import branches, forall, loops, parallel, whiles
from mlopt.dialects.scf.canonicalize.forwarding import FORWARDING_PATTERNS
from mlopt.dialects.scf.ops import ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp
from mlopt.rewrite import add_canonicalization

__all__ = ["branches", "forall", "loops", "parallel", "whiles"]

# These come after each op's own patterns.
for _pattern in FORWARDING_PATTERNS:
    add_canonicalization((ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp), _pattern)
