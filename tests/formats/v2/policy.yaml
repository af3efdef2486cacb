version: 2
task: regression
metrics: [rmse]
where: {part: test}
accept: [miscoded]
search_slices: true
rules:
  - {metric: rmse, require: not_worse, margin: 1, slice: site, min_rows: 30}
  - {metric: rmse, at_most: 20, slice: site, min_rows: 30}
