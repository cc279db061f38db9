"""A module for each kind of file that a document can be written as. `morph.formats.writing` chooses one.

One that puts guesses into a copy of the document's own file has `rewritten(file, old, new)`. It takes that
file, all of which is in its `start`; its sentences as they were read; and the same with other guesses. It
gives the bytes of the copy, in which only tokens whose guesses differ are changed. A guess for which the
file has no place is passed over.
"""
