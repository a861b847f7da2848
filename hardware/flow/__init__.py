"""Runs the tools: Verilator, yosys and nextpnr."""
