from pycaret import classification, regression
from sklearn.datasets import make_classification, make_regression

X, y = make_classification(200, 4, random_state=0)
classification.setup(X.round(3), target=y, session_id=1, verbose=False, n_jobs=1)
for name in ("dummy", "lr"):
    model = classification.create_model(name, verbose=False)
    classification.pull().to_csv(f"pycaret_folds_{name}.csv")
    classification.create_model(name, verbose=False, return_train_score=True)
    classification.pull().to_csv(f"pycaret_with_training_{name}.csv")
    for kind, raw in (("labels", False), ("chances", True)):
        predicted = classification.predict_model(model, raw_score=raw, verbose=False)
        predicted.rename(columns={"target": "bought"}).to_csv(f"pycaret_{kind}_{name}.csv")
    classification.pull().to_csv(f"pycaret_holdout_{name}.csv")
classification.compare_models(["dummy", "lr"], verbose=False)
classification.pull().to_csv("pycaret_leaderboard.csv")

X, y = make_regression(200, 4, noise=20, bias=500, random_state=0)
regression.setup(X, target=y, session_id=1, verbose=False, n_jobs=1)
for name in ("dummy", "lr"):
    regression.create_model(name, verbose=False)
    regression.pull().to_csv(f"pycaret_no_index_{name}.csv", index=False)
