"""Read the files of one submission, and sort them into notebooks and the rest."""
