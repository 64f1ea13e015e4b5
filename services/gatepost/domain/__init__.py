"""The types and pure rules of gate access, with no I/O."""
