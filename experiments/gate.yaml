# The demo's policy. docs/gate.md explains every key.
rules:
  - {metric: kappa, require: better}
  - {metric: loss, require: not_worse, margin: 0.05}
  - {metric: kappa, at_least: 0.15}
