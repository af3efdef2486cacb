# MLflow caches the environment by this file's text, so the dependencies are listed here in full.
name: comparator
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - beautifulsoup4>=4.13
      - click>=8.2
      - jinja2>=3.1
      - joblib>=1.4
      - matplotlib>=3.8
      - mlflow>=2.22
      - numpy>=2.0
      - openpyxl>=3.1
      - pandas>=2.2
      - pyarrow>=17
      - pydantic>=2.7
      - pyyaml>=6
      - rich>=13
      - scikit-learn>=1.6
      - scipy>=1.15
      - sqlalchemy>=2.0.30
