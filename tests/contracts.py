"""A contract for import-linter, whose own contracts look at packages and not at single modules."""

from graphlib import CycleError, TopologicalSorter

from importlinter import Contract, ContractCheck, output


class AcyclicModules(Contract):
    """No module reaches itself by imports, counting those inside functions and under `TYPE_CHECKING`."""

    def check(self, graph, verbose):
        importers = {
            module: sorted(graph.find_modules_that_directly_import(module)) for module in sorted(graph.modules)
        }
        try:
            TopologicalSorter(importers).prepare()
        except CycleError as error:
            return ContractCheck(kept=False, metadata={"cycle": error.args[1]})
        return ContractCheck(kept=True)

    def render_broken_contract(self, check):
        output.print_error(" -> ".join(check.metadata["cycle"]))
