"""Makes an op class of each declaration in a file. A file with an error declares nothing."""

from importlib import import_module

from mlopt.diagnostics import Source
from mlopt.dialects.declared.declarations import Declaration, declarations_in
from mlopt.dialects.declared.ops import DeclaredOp
from mlopt.dialects.declared.toml_file import TomlFile
from mlopt.ir import Operation
from mlopt.ods import family, find_op
from mlopt.ods.registry import LOADING
from mlopt.syntax.versions.names import renamed_op
from mlopt.syntax.versions.table import FOREIGN_OPS


def declare(source: Source) -> None:
    found: dict[str, Declaration] = {}
    with LOADING:
        for declaration in declarations_in(TomlFile(source)):
            _check_name_is_free(declaration, found.get(declaration.name))
            found[declaration.name] = declaration
        # Facets load by the name of an op's dialect, and these ops may be in any.
        import_module("mlopt.dialects.declared.bufferize")
        for name, declaration in found.items():
            op_class: type[Operation] = find_op(name) or family(DeclaredOp, name)
            assert issubclass(op_class, DeclaredOp)
            op_class.declaration = declaration


def _check_name_is_free(new: Declaration, earlier: Declaration | None) -> None:
    if earlier is None and (known := find_op(new.name) or renamed_op(new.name)[0] or FOREIGN_OPS.get(new.name)):
        if not issubclass(known, DeclaredOp):
            raise new.error(f"there is already an op called '{new.name}'").hint("it needs no declaration")
        if known.declaration.file.source.name != new.file.source.name:
            earlier = known.declaration
    if earlier:
        raise new.error(f"'{new.name}' is declared twice").note("it is also here", earlier.file.span(earlier.path))
