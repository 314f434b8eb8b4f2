"""From buffer code to a C file and its header. The stages, in the order in which a program passes them:

vectors, prepare, slots                    rewrite the IR, until all memory is an argument, a result or a global
program, interface, header, functions      the two files, and what a caller sees of each function
control, memrefs, arithmetic, structured   one rule for each op, which adds lines to a `Scope`
schedule, nests, kernels                   order the loops of a linalg op, and write them as a function
scalars, operators, helpers                arithmetic, as tables of C
library, weights                           what stands at file scope
"""
