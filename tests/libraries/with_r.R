library(caret); library(tune); library(rsample); library(parsnip); library(workflows); library(workflowsets)

set.seed(1)
rows <- twoClassSim(80)[, c(1:2, 16)]
fitted <- function(method, control, formula = Class ~ ., data = rows) {
  set.seed(2)
  train(formula, data, method = method, trControl = control)
}
repeated <- trainControl("repeatedcv", number = 4, repeats = 2, savePredictions = "final", classProbs = TRUE)
models <- list(rpart = fitted("rpart", repeated), glm = fitted("glm", repeated))
for (name in names(models)) {
  write.csv(models[[name]]$pred, sprintf("caret_pred_%s.csv", name))
  write.csv2(models[[name]]$resample, sprintf("caret_resample_%s.csv", name))
}
write.csv(resamples(models)$values, "caret_resamples.csv")
for (name in c("rpart", "lm")) {
  model <- fitted(name, trainControl("boot", number = 6, savePredictions = "final"), mpg ~ wt + hp, mtcars)
  write.csv(model$pred, sprintf("caret_boot_pred_%s.csv", name))
  write.csv(model$resample, sprintf("caret_boot_resample_%s.csv", name))
}

recipes <- workflow_set(list(plain = Class ~ .), list(tree = decision_tree("classification"), logit = logistic_reg()))
results <- workflow_map(
  recipes, "fit_resamples", resamples = vfold_cv(rows, 4, repeats = 2), control = control_resamples(save_pred = TRUE)
)
readr::write_csv(collect_metrics(results, summarize = FALSE), "tidy_folds.csv")
readr::write_csv(collect_predictions(results, summarize = FALSE), "tidy_predictions.csv")
readr::write_csv(collect_metrics(results), "tidy_means.csv")
