"""Running one job on many sources, resumably, on local processes or on Dask."""
