--- Scores fits against labels as the LRR papers do: every sample is in the fit,
--- AUC tells how well its scores rank the known outliers, and accuracy tells how
--- well its affinity groups the other samples.
local lab = require("lrrlab")

local comparison = {}

comparison.seeds = {
  name = "seeds", type = "integer", default = 5, min = 1, help = "runs of spectral clustering per fit",
}

---@class Truth
---@field labels string[]
---@field classes integer how many there are, apart from the outliers
---@field outliers boolean[]? nil if there are none
---@field outlier_label string?

--- Reads the truth from the input's labels.
---@param data Samples
---@param outlier_label string?
---@return Truth
function comparison.truth(data, outlier_label)
  if not data.labels then
    lab.refuse("the input has no labels to score against: put each class in a sub-folder, or give --labels")
  end
  local found = lab.metrics.evaluate(data.labels, { outlier_label = outlier_label })
  local truth = { labels = data.labels, outlier_label = outlier_label, classes = found.classes, outliers = found.known }
  if outlier_label and not truth.outliers then
    lab.refuse(("no sample has the label %q: give the known outliers' label as --outlier-label"):format(outlier_label))
  end
  if truth.classes < (truth.outliers and 1 or 2) then
    lab.refuse("the labels tell no samples apart: give two classes, or one and the outliers of --outlier-label")
  end
  return truth
end

--- Returns the mean of a list and its standard deviation, 0 for a single item.
---@param values number[]
---@return number mean, number deviation
function comparison.spread(values)
  local column = lab.matrix.new(values)
  return column:mean(), column:max() > column:min() and column:std() or 0
end

--- Cuts an affinity into k groups once per seed, and scores each cut.
---@param W Affinity
---@param truth Truth
---@param p { seeds: integer, k: integer? } k is the number of classes by default
---@param measure string? a figure of lab.metrics.evaluate; accuracy by default
---@return number mean, number deviation
function comparison.accuracy(W, truth, p, measure)
  local k = p.k or truth.classes
  return comparison.spread(lab.parallel(p.seeds, function(run)
    local groups = lab.spectral(W, k, { exclude = truth.outliers, seed = lab.seed() + run - 1 })
    local found = lab.metrics.evaluate(truth.labels, { outlier_label = truth.outlier_label, groups = groups })
    return found[measure or "accuracy"]
  end, { task = "grouping" }))
end

--- Returns the ROC curve of the scores of the labelled samples.
---@param scores number[]
---@param truth Truth
---@return { fpr: number[], tpr: number[], auc: number }
function comparison.roc(scores, truth)
  return lab.metrics.evaluate(truth.labels, { outlier_label = truth.outlier_label, scores = scores }).roc
end

--- Draws ROC curves, and writes them as roc.svg.
---@param curves { name: string, roc: table }[]
---@return Section
function comparison.roc_section(curves)
  local series = {}
  for i, curve in ipairs(curves) do series[i] = { name = curve.name, x = curve.roc.fpr, y = curve.roc.tpr } end
  local figure = lab.plot.line(series, { xlabel = "other samples flagged", ylabel = "outliers flagged", height = 360 })
  figure:write("roc.svg")
  return lab.report.figure("ROC curves", figure)
end

return comparison
