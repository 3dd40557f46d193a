# The conda route. In this folder: conda env create, conda activate knn-course, knnlib lab
name: knn-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - imbalanced-learn>=0.14.1
  - ipykernel>=6.29
  - ipywidgets>=8.1
  - jinja2>=3.1
  - joblib>=1.4
  - jupyter_client>=8.9.1
  - jupyter_server>=2.20
  - jupyterlab>=4.5
  - jupyterlab_rise>=0.43
  - llvmlite>=0.45
  - markupsafe>=2.1
  - matplotlib-base>=3.10.7
  - nbformat>=5.10
  - numba>=0.62
  - numpy>=2.1
  - packaging>=24
  - pandas>=3.0
  - pillow>=10
  - pyarrow>=18
  - scikit-learn>=1.8
  - scipy>=1.15
  - threadpoolctl>=3.5
  - tqdm>=4.67
  - pip
  - pip:
      # Also brings chardet and python-calamine, of which knnlib needs very recent versions.
      - .
