"""The FPGA cores: `python -m hardware --help` lists what can be done with them."""
