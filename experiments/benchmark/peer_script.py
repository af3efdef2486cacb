"""What a person would write without comparator: `peer_script.py fetch|report BASELINE CANDIDATE`."""

import sys

import mlflow

job, *run_ids = sys.argv[1:]
client = mlflow.MlflowClient()
scores = {
    key: [[m.value for m in sorted(client.get_metric_history(r, key), key=lambda m: m.step)] for r in run_ids]
    for key in ("kappa", "loss")
}
if job == "report":
    import matplotlib.pyplot as plt
    import numpy as np
    from scipy import stats

    with mlflow.start_run():
        results = {}
        for key, (before, after) in scores.items():
            change = np.subtract(after, before)
            test = stats.permutation_test((change,), np.mean, permutation_type="samples", vectorized=True)
            results[key] = {"wilcoxon": stats.wilcoxon(change).pvalue, "permutation": test.pvalue}
            figure, (left, middle, right) = plt.subplots(1, 3, figsize=(12, 4))
            left.errorbar([0, 1], [np.mean(before), np.mean(after)], [2.78 * stats.sem(s) for s in (before, after)])
            middle.plot([before, after])
            right.hist(test.null_distribution)
            mlflow.log_figure(figure, f"{key}.png")
        mlflow.log_dict(results, "results.json")
