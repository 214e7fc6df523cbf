-- Try it: lrrlab run outliers <input> --scorer NAME
local lab = require("lrrlab")

return lab.scorer{
  name = "NAME",
  summary = "the distance from the median, in each feature's own deviations",
  -- Gets the usual columns. What it returns is passed to score, and saved in a model.
  learn = function(X)
    local median = X:median("rows")
    local deviations = (X - median):abs():mean("rows")
    return { median = median, deviations = deviations + 0.01 * deviations:mean() + 1e-12 }
  end,
  -- Give each column a number from 0, which is high if it is odd. New samples come in batches.
  score = function(X, _, learned)
    return ((X - learned.median) / learned.deviations):norm("columns")
  end,
}
