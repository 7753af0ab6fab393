# The only environment with TensorFlow.
channels: [conda-forge]
dependencies:
  - python=3.11
  - numpy=2.4.6
  - scipy=1.17.1
  - h5py=3.14.0
  - pydantic=2.14.1
  - platformdirs=4.13.0
  - ruamel.yaml=0.19.1
  - matplotlib-base=3.11.2
  - pandas=3.0.6
  - pip
  - pip: [tensorflow-cpu==2.22.1, keras==3.16.0]
