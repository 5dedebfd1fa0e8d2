"""The same black-box work against miniplane and a real control plane: `make bench`."""
