"""Games × settings × seeds, on Dask distributed."""
