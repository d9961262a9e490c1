name: modeflow-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - libblas=*=*openblas # as in the wheels on PyPI; MKL would hold the peers back on AMD cores
  - numpy
  - scipy
  - numba
  - jax
  - pytorch-cpu
