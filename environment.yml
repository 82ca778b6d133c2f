# conda env create -f environment.yml   (or micromamba), run in this folder.
# The list follows pyproject.toml, and a test fails when they differ.
name: backprop-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - babel>=2.10
  - beautifulsoup4>=4.12
  - filelock>=3.16
  - ipython>=8.20
  - ipywidgets>=8.1
  - jinja2>=3.1
  - jupyterlab>=4.2
  - latex2mathml>=3.77
  - markdown-it-py>=3
  - matplotlib-base>=3.9
  - mdit-py-plugins>=0.4
  - msgspec>=0.18.6
  - nbgrader>=0.9.5,<0.10
  - nh3>=0.2.18
  - numpy>=2
  - pandas>=3
  - pillow>=10.3
  - psutil>=6
  - pypdf>=5
  - rich>=13
  - scikit-learn>=1.5
  - scipy>=1.13
  - tomlkit>=0.13
  - typer>=0.15
  - tzdata>=2025.1
  - pip
  - pip:
      # The kit itself and, on Linux, the two bindings for containment that conda-forge lacks.
      - .
