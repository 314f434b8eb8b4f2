"""The choices that bufferization leaves open."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from mlopt.interfaces import CallLike, FunctionLike
from mlopt.interfaces.control_flow import FunctionReturn
from mlopt.ir import Attribute, Operation, RankedTensorType, Type

Layouts = Literal["infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map"]
Heuristic = Literal["bottom-up", "top-down", "bottom-up-from-terminators", "fuzzer"]


@dataclass(frozen=True, kw_only=True)
class Options:
    """Most are options of `--one-shot-bufferize`, and are described there."""

    allow_return_allocs_from_loops: bool = False
    allow_unknown_ops: bool = False
    analysis_fuzzer_seed: int = 0
    analysis_heuristic: Heuristic = "bottom-up"
    buffer_alignment: int = 64
    bufferize_function_boundaries: bool = False
    check_parallel_regions: bool = True
    compare_slices: bool = False
    copy_back_in_loops: bool = False
    copy_before_write: bool = False
    donate_arguments: bool = False
    function_boundary_type_conversion: Layouts = "infer-layout-map"
    must_infer_memory_space: bool = False
    nested_modules: bool = True
    no_analysis_func_filter: tuple[str, ...] = ()
    strict_boundaries: bool = False
    unknown_type_conversion: Layouts = "fully-dynamic-layout-map"
    update_globals: bool = False
    use_encoding_for_memory_space: bool = False

    align_layout_copies: bool = True
    """Whether `buffer_alignment` also holds for a copy that only changes the layout."""
    op_filter: Callable[[Operation], bool] | None = None
    """Ops that it denies keep their tensors."""

    def allows(self, op: Operation) -> bool:
        if not self.bufferize_function_boundaries and isinstance(op, (FunctionLike, CallLike, FunctionReturn)):
            return False
        return self.op_filter is None or self.op_filter(op)

    def encoded_space(self, type: Type) -> Attribute | None:
        """The memory space that a tensor type asks for."""
        return type.encoding if self.use_encoding_for_memory_space and isinstance(type, RankedTensorType) else None
