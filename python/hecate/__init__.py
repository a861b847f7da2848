"""Fast hyperelliptic and elliptic cryptography for vehicles, and a lab that measures it."""
