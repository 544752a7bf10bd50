"""Translates kernels from Python to C."""
