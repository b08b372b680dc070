"""The code of a worker process.

It is imported there as a top-level package, so that a worker starts without the simulator. So it
uses only relative imports and the standard library, and its messages hold only built-in types.
"""
