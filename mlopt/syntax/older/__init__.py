"""Reads what MLIR 15 to 21 printed. Op definitions know only the spelling of MLIR 22.

    names       ops and enum cases that were renamed
    attributes  attributes of the generic form that changed their name or kind
    forms       ops that were removed, and custom forms that changed
    repairs     ops that read as they are, but whose regions or results changed

Each applies only to text that MLIR 22 refuses, so current text is never read another way.
"""
