"""The searches on a Dask cluster. docs/fleet.md describes them.

On the client, `search` plans a `query`, finds the `hosts` and has the `cluster` run tasks. On a
worker, `views` says what is there, and `worker` runs the `steps`. Only bytes from `wire` pass
between.
"""
