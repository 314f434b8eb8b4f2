"""The ops that are read and printed but not computed, with the reason for each, and those that name the device."""

from collections.abc import Sequence
from typing import ClassVar

from mlopt.dialects.stablehlo.ops.attributes import RngAlgorithm, RngDistribution, Transposition
from mlopt.dialects.stablehlo.ops.base import COMPACT_TYPE, SIGNATURE, Extents, HloOp, Integer, Tensor
from mlopt.interfaces import Pure
from mlopt.ir import Attribute, IntegerType
from mlopt.ods import (
    Attr,
    Bodies,
    Boolean,
    Int64,
    Operand,
    Operands,
    OptionalAttr,
    Result,
    Results,
    default,
    family,
)


class DeviceIdOp(HloOp, Pure):
    result: Result[Tensor]
    syntax = "attr-dict `:` type($result)"

    def verify(self) -> None:
        self.require_results((), IntegerType(32, "u"))


family(DeviceIdOp, "stablehlo.replica_id", __doc__="The number of this replica: on one device, zero.")
family(DeviceIdOp, "stablehlo.partition_id", __doc__="The number of this partition: on one device, zero.")


class ForeignOp(HloOp):
    """`reason` completes "'name' op ...", and `advice` says what the user can do."""

    reason: ClassVar[str] = "is not supported"
    advice: ClassVar[str] = "compute it outside the exported function, and pass the result in"


class GenericForeignOp(ForeignOp):
    inputs: Operands
    outputs: Results
    bodies: Bodies


class CollectiveOp(GenericForeignOp):
    reason = "has no meaning on one device: it exchanges data with other devices"
    advice = "export the function for a single device, without pmap or shard_map"


class HostTransferOp(GenericForeignOp):
    reason = "has no meaning on one device: it exchanges data with the host"
    advice = "pass the data as an argument or a result of the exported function"


_GROUPS = "replica_groups channel_handle"
_CHANNEL = "channel_handle is_host_transfer source_target_pairs"
_NORMALIZATION = "epsilon feature_index"

# Each with the attributes that are its own. None has a custom form.
_GENERIC_OPS: dict[str, tuple[type[GenericForeignOp], str, str]] = {
    "all_gather": (
        CollectiveOp,
        f"{_GROUPS} all_gather_dim use_global_device_ids",
        "Joins the operands of all devices.",
    ),
    "all_reduce": (CollectiveOp, f"{_GROUPS} use_global_device_ids", "Combines the operands of all devices."),
    "all_to_all": (
        CollectiveOp,
        f"{_GROUPS} split_dimension concat_dimension split_count",
        "Swaps parts among devices.",
    ),
    "async_done": (CollectiveOp, "", "Waits for an exchange."),
    "async_start": (CollectiveOp, "", "Starts an exchange."),
    "collective_broadcast": (CollectiveOp, _GROUPS, "Sends one device's operand to the others."),
    "collective_permute": (CollectiveOp, "channel_handle source_target_pairs", "Sends each operand to another device."),
    "cross-replica-sum": (CollectiveOp, "replica_groups", "Adds the operands of all replicas."),
    "reduce_scatter": (CollectiveOp, f"{_GROUPS} scatter_dimension use_global_device_ids", "Combines, then splits."),
    "infeed": (HostTransferOp, "infeed_config layout", "Reads from the host."),
    "outfeed": (HostTransferOp, "outfeed_config", "Writes to the host."),
    "recv": (HostTransferOp, _CHANNEL, "Reads from a channel."),
    "send": (HostTransferOp, _CHANNEL, "Writes to a channel."),
    "batch_norm_grad": (GenericForeignOp, _NORMALIZATION, "The gradients of `batch_norm_training`."),
    "torch_index_select": (GenericForeignOp, "dim batch_dims", "A retired form of `gather`."),
}
for _name, (_base, _attrs, _meaning) in _GENERIC_OPS.items():
    _fields = dict.fromkeys(_attrs.split(), OptionalAttr[Attribute])
    family(_base, f"stablehlo.{_name}", __annotations__=_fields, __doc__=_meaning)


class CholeskyOp(ForeignOp, name="stablehlo.cholesky"):
    """The Cholesky factor of each matrix."""

    a: Operand[Tensor]
    lower: OptionalAttr[Boolean] = default(False)
    result: Result[Tensor]
    syntax = f"$a (`,` `lower` `=` $lower^)? {COMPACT_TYPE}"


class TriangularSolveOp(ForeignOp, name="stablehlo.triangular_solve"):
    """Solves triangular systems of equations."""

    a: Operand[Tensor]
    b: Operand[Tensor]
    left_side: Attr[Boolean]
    lower: Attr[Boolean]
    unit_diagonal: Attr[Boolean]
    transpose_a: Attr[Transposition]
    result: Result[Tensor]


class RandomOp(ForeignOp):
    reason = "has no single meaning: each device draws its own numbers"
    advice = "use JAX's default generator, threefry, which is exported as plain arithmetic"


class RngOp(RandomOp, name="stablehlo.rng"):
    """Random numbers from a hidden state."""

    a: Operand[Tensor]
    b: Operand[Tensor]
    shape: Operand[Extents]
    rng_distribution: Attr[RngDistribution]
    result: Result[Tensor]
    syntax = f"$a `,` $b `,` $shape `,` `distribution` `=` $rng_distribution {SIGNATURE}"


class RngBitGeneratorOp(RandomOp, name="stablehlo.rng_bit_generator"):
    """Random bits, and the generator's next state."""

    initial_state: Operand[Tensor]
    rng_algorithm: Attr[RngAlgorithm]
    output_state: Result[Tensor]
    output: Result[Tensor]
    syntax = f"$initial_state `,` `algorithm` `=` $rng_algorithm {SIGNATURE}"

    def result_names(self) -> Sequence[str]:
        return "output_state", "output"


class SetDimensionSizeOp(ForeignOp, name="stablehlo.set_dimension_size"):
    """Marks how much of a bounded dimension is in use."""

    operand: Operand[Tensor]
    size: Operand[Integer]
    dimension: Attr[Int64]
    result: Result[Tensor]
    syntax = f"$operand `,` $size `,` `dim` `=` $dimension {SIGNATURE}"


class QuantizingOp(ForeignOp):
    operand: Operand[Tensor]
    result: Result[Tensor]
    syntax = f"$operand {COMPACT_TYPE}"
    advice = "run StableHLO's --stablehlo-legalize-quant-to-math first"


family(QuantizingOp, "stablehlo.uniform_quantize", __doc__="From floats to quantized integers.")
family(QuantizingOp, "stablehlo.uniform_dequantize", __doc__="From quantized integers to floats.")
