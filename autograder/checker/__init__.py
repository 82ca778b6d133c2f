"""The checks that students run. This package ships in every release, and also judges hand-ins.

It may import only IPython, ipywidgets if it is installed, NumPy, pandas and matplotlib, and
itself by relative imports.
"""
