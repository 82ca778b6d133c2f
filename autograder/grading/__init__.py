"""The ways into the engine: the parallel command, a cluster, Gradescope and plain nbgrader."""
