"""Mutation testing: do the tests notice a small fault in the code that decides aliasing, copies, frees and offsets?"""
