"""Traits of ops that work on scalars, and on vectors and tensors element by element."""

from mlopt.interfaces.motion import HasPreconditions
from mlopt.ir import RankedTensorType, TensorType, Type, VectorType, compatible_shapes, element_type
from mlopt.ods import Op


class SameOperandsAndResultType(Op):
    """The types agree, except that one may know a size that another leaves dynamic."""

    def verify(self) -> None:
        first, *others = self.result_types + self.operand_types
        for other in others:
            if other is first:
                continue
            if element_type(other) is not element_type(first) or not compatible_shapes([first, other]):
                raise self.error("requires the same type for all operands and results")
            if isinstance(first, RankedTensorType) and first.encoding is not getattr(other, "encoding", None):
                raise self.error("requires the same encoding for all operands and results")


class Elementwise(HasPreconditions):
    @property
    def preconditions_hold(self) -> bool:
        """The sizes of its tensors must agree."""
        tensors = {value for value in self.operands if isinstance(value.type, TensorType)}
        return len(tensors) < 2 or all(value.type_as(TensorType).has_static_shape for value in tensors)

    def verify(self) -> None:
        operands = [type for type in self.operand_types if isinstance(type, VectorType | TensorType)]
        results = [type for type in self.result_types if isinstance(type, VectorType | TensorType)]
        if not operands and not results:
            return
        if not operands:
            raise self.error("if a result is non-scalar, then at least one operand must be non-scalar")
        if not results:
            raise self.error("if an operand is non-scalar, then there must be at least one non-scalar result")
        if len(results) != len(self.results):
            raise self.error("if an operand is non-scalar, then all results must be non-scalar")
        containers = operands + results
        if len(set(map(type, containers))) > 1 or not compatible_shapes(containers):
            raise self.error("all non-scalar operands/results must have the same shape and base type")


class CastLike(Op):
    """Converts its one operand to the type of its one result."""

    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        raise NotImplementedError

    def verify(self) -> None:
        source, target = self.operand_types[0], self.result_types[0]
        if not self.can_cast(source, target):
            raise self.error(f"operand type '{source}' and result type '{target}' are cast incompatible")
