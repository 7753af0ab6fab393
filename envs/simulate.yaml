# Trees and model runs. A `command` model that calls `python` gets this environment's.
channels: [conda-forge]
dependencies:
  - python=3.11
  - numpy=2.4.6
  - scipy=1.17.1
  - h5py=3.14.0
  - pydantic=2.14.1
  - numba=0.68.0
  - astropy-base=8.0.1
  - dust_extinction=1.7
  - pandas=3.0.6
  - platformdirs=4.13.0
  - ruamel.yaml=0.19.1
  - pip
  - pip: [colossus==1.4.1]
