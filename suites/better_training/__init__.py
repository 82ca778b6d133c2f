"""The suite of `better-training`: a module for each notebook."""
