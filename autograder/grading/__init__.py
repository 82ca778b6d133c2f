"""Grade a class: by `autograder grade`, on a cluster, or through nbgrader's own commands."""
