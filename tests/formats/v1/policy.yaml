version: 1
metrics: [kappa, "loss:min"]
margin: 0.001
confidence: 0.9
design: kfold
rule: calibrated
seed: 1
resamples: 999
columns: {y_true: y_true}
steps_are_folds: false
labels: [0, 1, 2, 3]
thresholds: {baseline: [0.5, 1.5, 2.5]}
slices: [site]
allow_first: true
rules:
  - {metric: kappa, require: better}
  - {metric: kappa, require: not_worse, margin: 0.3, slice: site}
  - {metric: kappa, at_least: 0.5}
  - {metric: loss, at_most: 2}
