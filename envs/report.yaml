# Analysis, figures and the report.
channels: [conda-forge]
dependencies:
  - python=3.11
  - numpy=2.4.6
  - scipy=1.17.1
  - h5py=3.14.0
  - pydantic=2.14.1
  - platformdirs=4.13.0
  - ruamel.yaml=0.19.1
  - h5netcdf=1.8.1
  - jinja2=3.1.6
  - matplotlib-base=3.11.2
  - pandas=3.0.6
  - scikit-learn=1.9.1
  - scikit-optimize=0.10.2
  - pip
  - pip: [arviz-stats==0.8.0, colossus==1.4.1]
