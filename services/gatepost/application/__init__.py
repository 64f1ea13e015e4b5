"""The use cases: one function for each thing that a user, a frame or the clock makes the site do.

A use case takes the `Site` first, opens its own transaction, and writes its audit entry in that transaction under the
name in `by`. A function that takes a `Transaction` first is a step that several use cases share.
"""
