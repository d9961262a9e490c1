name: modeflow-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - numpy
  - ruff=0.16.9
  - mypy=1.20.0
