"""From buffer code to a C file and its header.

prepare, vectors       rewrite the IR, until all memory is an argument, a result, a global or a part of the arena
program, interface     the two files, and what a caller sees of a function
control, memrefs       one rule for each op, which adds lines to a `Scope`
kernels, schedule      a function for each loop nest, and the order of its loops
scalars, operators     arithmetic, as tables of C
weights                the data of globals, in pieces
"""
