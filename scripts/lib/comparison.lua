--- Scores fits against labels as the LRR papers do: every sample is in the fit,
--- AUC tells how well its scores rank the known outliers, and accuracy, NMI and
--- ARI tell how well its affinity groups the other samples.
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
---@param may_lack_outliers boolean? whether it is no mistake if no sample has that label
---@param name string? what errors call the input
---@return Truth
function comparison.truth(data, outlier_label, may_lack_outliers, name)
  name = name or "the input"
  if not data.labels then
    lab.refuse(name .. " has no labels to score against: put each class in a sub-folder, or give --labels")
  end
  local found = lab.metrics.evaluate(data.labels, { outlier_label = outlier_label })
  local truth = { labels = data.labels, outlier_label = outlier_label, classes = found.classes, outliers = found.known }
  if outlier_label and not (truth.outliers or may_lack_outliers) then
    lab.refuse(("no sample has the label %q: give the known outliers' label as --outlier-label"):format(outlier_label))
  end
  if truth.classes < (truth.outliers and 1 or 2) then
    lab.refuse(("the labels of %s tell no samples apart: give two classes, or one and --outlier-label"):format(name))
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
---@return table<string, number> means of accuracy, majority_accuracy, nmi and ari, with deviations as nmi_sd and so on
function comparison.group(W, truth, p)
  local k, scores = p.k or truth.classes, {}
  local cuts = lab.parallel(p.seeds, function(run)
    local groups = lab.spectral(W, k, { exclude = truth.outliers, seed = lab.seed() + run - 1 })
    return lab.metrics.evaluate(truth.labels, { outlier_label = truth.outlier_label, groups = groups })
  end, { task = "grouping" })
  for _, measure in ipairs({ "accuracy", "majority_accuracy", "nmi", "ari" }) do
    local values = {}
    for run, cut in ipairs(cuts) do values[run] = cut[measure] end
    scores[measure], scores[measure .. "_sd"] = comparison.spread(values)
  end
  return scores
end

--- Returns the ROC curve of the scores of the labelled samples.
---@param scores number[]
---@param truth Truth
---@return { fpr: number[], tpr: number[], auc: number }
function comparison.roc(scores, truth)
  return lab.metrics.evaluate(truth.labels, { outlier_label = truth.outlier_label, scores = scores }).roc
end

--- Writes a figure as SVG and PDF, and returns it.
---@param name string
---@param figure Figure
---@return Figure
function comparison.save(name, figure)
  figure:write(name .. ".svg")
  figure:write(name .. ".pdf")
  return figure
end

--- Draws ROC curves, with the best first in the legend.
---@param curves { name: string, roc: table }[]
---@param title string?
---@param xlog boolean? whether to spread out the low rates, where good methods differ
---@return Figure
function comparison.plot_roc(curves, title, xlog)
  local series = {}
  for i, curve in ipairs(curves) do
    local name = ("%s (%.3f)"):format(curve.name, curve.roc.auc)
    series[i] = { name = name, x = curve.roc.fpr, y = curve.roc.tpr, color = i, style = "marked" }
  end
  table.sort(series, function(a, b)
    local first, second = curves[a.color].roc.auc, curves[b.color].roc.auc
    return first > second or first == second and a.color < b.color
  end)
  return lab.plot.line(series, {
    title = title, xlabel = "other samples flagged", ylabel = "outliers flagged", width = 320, height = 320,
    xlog = xlog, xmax = xlog and 1 or nil,
  })
end

--- A method as lab.methods gives it, or a result from elsewhere.
---@class Candidate
---@field name string
---@field text string
---@field options string
---@field affinity string the one that it was published with
---@field values table<string, string>?
---@field distances boolean?
---@field parts { Z: Matrix?, scores: Matrix? }? what was computed elsewhere

--- Reads "file.npy" or "file.mat:variable", which must have so many rows and columns, either way round.
local function read(flag, source, rows, cols)
  if not source then return nil end
  local path, var = source:match("^(.+%.%a+):([%w_.(){}]+)$")
  local M = lab.matrix.read(path or source, { var = var })
  if math.max(M.rows, M.cols) ~= rows or math.min(M.rows, M.cols) ~= cols then
    lab.refuse(("--%s must be %d × %d for these samples, but %s is %d × %d: name the right file or file.mat:variable")
      :format(flag, rows, cols, source, M.rows, M.cols))
  end
  if M:sum() * 0 ~= 0 then lab.refuse(("%s holds NaN or Inf: compute it again without them"):format(source)) end
  return M
end

--- Reads --z and --scores, if either is given.
---@param sets LabelledSet[]
---@param p table
---@return Candidate?
function comparison.computed_elsewhere(sets, p)
  if not (p.z or p.scores) then return nil end
  if #sets > 1 or p.classes then
    lab.refuse("--z and --scores are for one whole input: for several, or for --classes, write the method as a plugin")
  end
  local n, name = #sets[1].data, (p.z or p.scores):match("[^/\\]*$")
  local parts = { Z = read("z", p.z, n, n), scores = read("scores", p.scores, n, 1) }
  return { name = name, text = name, options = "", affinity = "abs", parts = parts }
end

--- Tells whether Z projects on over half of the n dimensions.
---@param fit Fit
---@param n integer
local function is_near_identity(fit, n)
  if not fit.rank or fit.rank <= n / 2 then return false end
  local _, values = fit:factors()
  return values[1] == 1 and values[fit.rank] == 1
end

--- Fits a method for groups and, if it tunes itself and there are outliers, for those.
---@return Fit grouping, Fit ranking
local function fit_for_both(row, method, X, truth)
  if method.parts then
    local given = lab.as_fit(X, method.parts)
    return given, given
  end
  local start = os.clock()
  local fit = lab.fit(method.text, X, nil, { purpose = "groups" })
  row.seconds = math.ceil(1000 * (os.clock() - start)) / 1000
  local ranking = truth.outliers and fit.specific and lab.fit(method.text, X, nil, { purpose = "outliers" }) or fit
  if fit.lambda and not method.values.lambda then
    local lower = ranking.lambda ~= fit.lambda and (" (%.3g for auc)"):format(ranking.lambda) or ""
    row.parameters = ("lambda=%.3g%s%s%s"):format(fit.lambda, lower, method.options ~= "" and "," or "", method.options)
  end
  return fit, ranking
end

--- Fills in a row as far as it gets.
local function fill(row, method, X, truth, p)
  local fit, ranking = fit_for_both(row, method, X, truth)
  row.rank = fit.rank
  if not (fit.converged and ranking.converged) then row.note = "did not converge" end
  local scores = truth.outliers and ranking.has_scores and ranking.scores
  if scores and not method.parts and lab.matrix.new(scores):norm() <= 1e-6 * X:norm() then
    row.note = row.note or "E is zero, so it ranks nothing"
  elseif scores then
    row.roc = comparison.roc(scores, truth)
    row.auc = row.roc.auc
    if row.auc < 0.5 then row.note = row.note or "the outliers score lowest" end
  end
  if is_near_identity(fit, X.cols) then
    row.note = row.note or "at this rank samples explain themselves: lower " .. (fit.lambda and "lambda" or "rank")
  end
  if truth.classes < 2 or not fit.has_coefficients then return end
  local shared = comparison.group(fit:affinity(p.affinity), truth, p)
  for name, value in pairs(shared) do row[name] = value end
  local own = method.affinity == p.affinity and shared or comparison.group(fit:affinity(method.affinity), truth, p)
  for name, value in pairs(own) do row["own_" .. name] = value end
  row.own_affinity = method.affinity
end

--- Scores a method in a trial. If it fails, the row's note says why.
---@param method Candidate
---@param trial Trial
---@param prepared { X: Matrix, normalize: string }
---@param p table
---@return table row the columns of results.csv, with the candidate, the trial and any ROC curve
function comparison.score(method, trial, prepared, p)
  local row = { candidate = method, trial = trial, parameters = method.options, normalize = prepared.normalize }
  local ok, caught = pcall(fill, row, method, prepared.X, trial.truth, p)
  if not ok then
    row.note = lab.cause(caught)
    lab.warn(("%s failed: %s"):format(method.text, row.note))
  end
  return row
end

return comparison
