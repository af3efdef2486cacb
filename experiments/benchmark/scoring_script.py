"""What a person would write without `--data`: `scoring_script.py HOLDOUT BASELINE CANDIDATE`."""

import subprocess
import sys

holdout, *models = sys.argv[1:]
if len(models) == 1:
    import mlflow
    import pandas as pd
    from sklearn.metrics import cohen_kappa_score

    rows = pd.read_parquet(holdout)
    predicted = mlflow.pyfunc.load_model(models[0]).predict(rows.drop(columns="y_true"))
    print(cohen_kappa_score(rows["y_true"], predicted.round().astype(int), weights="quadratic"))
else:
    for model in models:
        subprocess.run([sys.executable, __file__, holdout, model], check=True)
