"""The ops of the stablehlo dialect. Those that are rows of a table have no class name to import."""

from mlopt.dialects.stablehlo.ops.attributes import Layout
from mlopt.dialects.stablehlo.ops.base import (
    TOKEN,
    Category,
    HloOp,
    ReturnOp,
    are_compatible,
    category_of,
    other_dims,
    scalar_tensor,
)
from mlopt.dialects.stablehlo.ops.contractions import (
    ConvolutionOp,
    ConvolvingOp,
    DotGeneralOp,
    DotOp,
    DottingOp,
    DynamicConvOp,
    FftOp,
)
from mlopt.dialects.stablehlo.ops.control import (
    AfterAllOp,
    CaseOp,
    CompositeOp,
    CreateTokenOp,
    CustomCallOp,
    GetTupleElementOp,
    IfOp,
    OptimizationBarrierOp,
    TupleOp,
    WhileOp,
)
from mlopt.dialects.stablehlo.ops.elementwise import (
    BitcastConvertOp,
    ClampOp,
    CompareOp,
    ComplexOp,
    ConstantOp,
    ConvertOp,
    ElementwiseOp,
    IsFiniteOp,
    ReducePrecisionOp,
    SelectOp,
)
from mlopt.dialects.stablehlo.ops.foreign import DeviceIdOp, ForeignOp
from mlopt.dialects.stablehlo.ops.indexing import Addressing, DynamicGatherOp, GatheringOp, GatherOp, ScatterOp
from mlopt.dialects.stablehlo.ops.movement import (
    BroadcastInDimOp,
    BroadcastingOp,
    BroadcastOp,
    ConcatenateOp,
    DynamicBroadcastInDimOp,
    DynamicIotaOp,
    DynamicReshapeOp,
    GetDimensionSizeOp,
    IotaOp,
    ReshapeOp,
    ReverseOp,
    TransposeOp,
)
from mlopt.dialects.stablehlo.ops.normalization import BatchNormInferenceOp, BatchNormOp, BatchNormTrainingOp
from mlopt.dialects.stablehlo.ops.reductions import (
    MapOp,
    ReduceOp,
    ReduceWindowOp,
    ReducingOp,
    SelectAndScatterOp,
    SortOp,
    sole_combiner,
)
from mlopt.dialects.stablehlo.ops.slices import (
    DynamicPadOp,
    DynamicSliceOp,
    DynamicUpdateSliceOp,
    PadOp,
    RealDynamicSliceOp,
    SliceOp,
)
from mlopt.dialects.stablehlo.ops.targets import meaning_of, message_of, option_of
from mlopt.dialects.stablehlo.ops.windows import Sliding

__all__ = [
    "TOKEN", "Addressing", "AfterAllOp", "BatchNormInferenceOp", "BatchNormOp", "BatchNormTrainingOp",
    "BitcastConvertOp", "BroadcastInDimOp", "BroadcastOp", "BroadcastingOp", "CaseOp", "Category", "ClampOp",
    "CompareOp", "ComplexOp", "CompositeOp", "ConcatenateOp", "ConstantOp", "ConvertOp", "ConvolutionOp",
    "ConvolvingOp", "CreateTokenOp", "CustomCallOp", "DeviceIdOp", "DotGeneralOp", "DotOp", "DottingOp",
    "DynamicBroadcastInDimOp", "DynamicConvOp", "DynamicGatherOp", "DynamicIotaOp", "DynamicPadOp", "DynamicReshapeOp",
    "DynamicSliceOp", "DynamicUpdateSliceOp", "ElementwiseOp", "FftOp", "ForeignOp", "GatherOp", "GatheringOp",
    "GetDimensionSizeOp", "GetTupleElementOp", "HloOp", "IfOp", "IotaOp", "IsFiniteOp", "Layout", "MapOp",
    "OptimizationBarrierOp", "PadOp", "RealDynamicSliceOp", "ReduceOp", "ReducePrecisionOp", "ReduceWindowOp",
    "ReducingOp", "ReshapeOp", "ReturnOp", "ReverseOp", "ScatterOp", "SelectAndScatterOp", "SelectOp", "SliceOp",
    "Sliding", "SortOp", "TransposeOp", "TupleOp", "WhileOp", "are_compatible",
    "category_of", "meaning_of", "message_of", "option_of",
    "other_dims", "scalar_tensor", "sole_combiner",
]  # fmt: skip
