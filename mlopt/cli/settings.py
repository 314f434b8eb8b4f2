"""Every flag of the driver. A field of `Settings` declares one: `split_input_file` is `--split-input-file`."""

from dataclasses import dataclass, field
from typing import Any

import click

from mlopt.ir.elements import MAX_LISTED_ELEMENTS
from mlopt.syntax import PrintOptions
from mlopt.syntax.versions import READABLE, WRITABLE

SPLIT_MARKER = "// -----"


def switch(help: str, default: bool = False) -> Any:
    """A flag that stands alone, or takes `=true` or `=false`."""
    return field(default=default, metadata={"bare": "true", "click": {"help": help, "type": bool, "metavar": ""}})


def valued(metavar: str, help: str, default: Any = None, bare: str | None = None, **for_click: Any) -> Any:
    """A flag with a value. If `bare` is given, the flag alone means that, and any other value needs `=`."""
    metavar = metavar if bare is None else f"[={metavar}]"
    return field(default=default, metadata={"bare": bare, "click": {"help": help, "metavar": metavar, **for_click}})


def _unless_empty(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    if value == "":
        raise click.UsageError(f"option '{option.opts[0]}' requires a value")
    return value


def choice(help: str, *values: str) -> Any:
    """A flag with one of some values. The first is the default."""
    return valued("|".join(values), help, values[0], type=click.Choice(values))


def _one_of(versions: range) -> Any:
    return click.IntRange(versions[0], versions[-1])


_COUNT = click.IntRange(min=0)


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Settings:
    """The flags of one run. One that was not given reads as the class's default."""

    def __init__(self, **given: Any) -> None:
        vars(self).update(given)

    input: str = "-"
    output: str = "-"

    # Reading and checking
    pass_pipeline: str | None = valued("TEXT", "Or -p. Run nested passes: 'builtin.module(func.func(cse),symbol-dce)'.")
    load_plugin: tuple[str, ...] = valued("FILE.py|MODULE", "Add a plug-in's dialects and passes.", (), multiple=True)
    declare_ops: tuple[str, ...] = valued(
        "FILE.toml",
        "Bufferize other dialects' ops in generic form. Each has a table, such as [acme.add] with reads = [0, 1], "
        "writes = [2] and shares = [{result = 0, operand = 2}]. An operand that is only partly written is also read.",
        (),
        multiple=True,
    )
    allow_unregistered_dialect: bool = switch("Accept unknown ops in generic form.")
    input_version: int | None = valued(
        "N", "Where releases of MLIR read the same text differently, follow N, not 22.", type=_one_of(READABLE)
    )
    no_implicit_module: bool = switch("Take the one top-level op as the root, and wrap no module around it.")
    split_input_file: str | None = valued("MARKER", "Process each chunk between markers alone.", bare=SPLIT_MARKER)
    output_split_marker: str = valued("MARKER", "Put this line between the chunks' outputs.", SPLIT_MARKER)
    verify_diagnostics: str | None = valued(
        "all|only-expected",
        "Check diagnostics against the input's expected-* comments.",
        bare="all",
        type=click.Choice(["all", "only-expected"]),
    )
    verify_each: bool = switch("Verify the IR after each pass. On by default; turn off with =false.", default=True)
    verify_roundtrip: bool = switch("Check that the input, once printed, reads back as the same IR.")
    mlir_very_unsafe_disable_verifier_on_parsing: bool = switch("Print invalid input in generic form.")
    run_reproducer: bool = switch("Run the pipeline that is stored in the input.")

    # Diagnostics
    mlir_print_op_on_diagnostic: bool = switch("Add a note that shows the op to each diagnostic.")
    mlir_diagnostic_verbosity_level: str = choice("The mildest diagnostics to show.", "remarks", "warnings", "errors")
    mlir_disable_diagnostic_notes: bool = switch("Hide the notes that belong to no other diagnostic.")
    color: bool | None = valued("true|false", "Colour diagnostics; by default on a terminal.", bare="true", type=bool)

    # Printing
    output_version: int | None = valued("N", "Write for MLIR N, from 19 to 24.", type=_one_of(WRITABLE))
    mlir_print_op_generic: bool = switch("Print ops in generic form.")
    mlir_print_debuginfo: bool = switch("Print locations.")
    mlir_print_local_scope: bool = switch("Print attributes in place, without aliases.")
    mlir_pretty_debuginfo: bool = switch("Spell locations for people, in a form that cannot be read back.")
    mlir_print_skip_regions: bool = switch("Print each region as {...}.")
    mlir_print_unique_ssa_ids: bool = switch("Number values through all regions.")
    mlir_print_value_users: bool = switch("Name the users of each value in a comment.")
    mlir_use_nameloc_as_prefix: bool = switch("Name each value after its location.")
    mlir_print_assume_verified: bool = switch("Accepted for compatibility: printing verifies nothing twice.")
    mlir_elide_elementsattrs_if_larger: int | None = valued("N", "Elide constants of over N elements.", type=_COUNT)
    mlir_elide_resource_strings_if_larger: int | None = valued("N", "Elide blobs of over N characters.", type=_COUNT)
    mlir_print_elementsattrs_with_hex_if_larger: int = valued(
        "N", "Print constants of over N elements in hexadecimal; -1 for none.", MAX_LISTED_ELEMENTS, type=int
    )

    # Watching the passes
    mlir_print_ir_before: tuple[str, ...] = valued("PASS,...", "Dump the IR before these passes.", (), multiple=True)
    mlir_print_ir_after: tuple[str, ...] = valued("PASS,...", "Dump the IR after these passes.", (), multiple=True)
    mlir_print_ir_before_all: bool = switch("Dump the IR before every pass.")
    mlir_print_ir_after_all: bool = switch("Dump the IR after every pass.")
    mlir_print_ir_after_change: bool = switch("Dump the IR after a pass only if it changed.")
    mlir_print_ir_after_failure: bool = switch("Dump the IR after a pass only if it failed.")
    mlir_print_ir_module_scope: bool = switch("Dump the whole module, whichever op the pass ran on.")
    mlir_print_ir_tree_dir: str | None = valued("FOLDER", "Put each dump in a file, in a folder for each op.")
    mlir_timing: bool = switch("Report the time that each stage and pass took.")
    mlir_timing_display: str = choice("Show times as the pipeline nests, or summed and sorted.", "tree", "list")
    mlir_output_format: str = choice("The format of the times.", "text", "json")
    mlir_pass_statistics: bool = switch("Report what each pass counted.")
    mlir_pass_statistics_display: str = choice("Show counts as the pipeline nests, or summed.", "pipeline", "list")
    mlir_generate_reproducer: str | None = valued("FILE", "Write the input and the pipeline, for --run-reproducer.")
    mlir_pass_pipeline_crash_reproducer: str | None = valued("FILE", "The same, but only if a pass fails.")
    mlir_pass_pipeline_local_reproducer: bool = switch("Cut that down to the pass that fails, and its input.")
    dump_pass_pipeline: bool = switch("Print the pipeline before running it.")
    mlir_print_stacktrace_on_diagnostic: bool = switch("Show the Python traceback of an internal error.")
    mlir_disable_threading: bool = switch("Accepted for compatibility: mlopt has one thread.")

    # Reporting on memory
    explain_copies: str | None = valued(
        "largest|all", "Say why each copy exists.", bare="largest", type=click.Choice(["largest", "all"])
    )
    memory_report: str | None = valued(
        "FILE", "Report allocations, copies and the peak: as a table, or in a .json or .html file.", bare="-"
    )
    memory_report_baseline: str | None = valued("OLD.json", "Also report what grew and shrank since that report.")

    # Writing C
    emit_c: str | None = valued(
        "FILE.c", "Write the program as C that needs no heap, with a header beside it.", callback=_unless_empty
    )

    # Running
    run: str | None = valued("ENTRY", "Execute a function after the passes; main by default.", bare="main")
    run_inputs: str | None = valued("FILE.npz", "Take the arguments from input_0, input_1, ...")
    run_outputs: str | None = valued("FILE.npz", "Write the results as output_0, output_1, ...")
    verify_semantics: bool = switch("Run each function before and after the passes, and compare.")
    max_steps: int | None = valued("N", "Stop a run after N ops.", type=click.IntRange(min=1))

    # Instead of processing input
    list_passes: bool = switch("List the passes and exit.")
    show_dialects: bool = switch("List the dialects and exit.")
    version: bool = switch("Print the version and exit.")
    help: bool = switch("Print this text and exit.")

    @property
    def print_options(self) -> PrintOptions:
        return PrintOptions(
            generic=self.mlir_print_op_generic,
            debuginfo=self.mlir_print_debuginfo,
            local_scope=self.mlir_print_local_scope,
            max_elements=self.mlir_elide_elementsattrs_if_larger,
            max_listed_elements=self.mlir_print_elementsattrs_with_hex_if_larger,
            max_resource_length=self.mlir_elide_resource_strings_if_larger,
            pretty_debuginfo=self.mlir_pretty_debuginfo,
            skip_regions=self.mlir_print_skip_regions,
            unique_ids=self.mlir_print_unique_ssa_ids,
            value_users=self.mlir_print_value_users,
            names_from_locations=self.mlir_use_nameloc_as_prefix,
        )
