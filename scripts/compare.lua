local lab = require("lrrlab")
local comparison = require("lib.comparison")
local input = require("lib.input")
local steps = require("lib.steps")

local COLUMNS = { "method", "accuracy", "accuracy_sd", "auc", "seconds", "rank", "parameters", "note" }
local function shared(params, name)
  for _, param in ipairs(params) do
    if param.name == name then return param end
  end
end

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

--- Lists what is to be compared. A wrong name or file fails here, before any fit.
local function candidates(p, X)
  local list = {}
  for i, method in ipairs(lab.methods(p.methods)) do
    list[i] = { name = method.text, method = method.text, options = method.options, lambda = method.values.lambda }
  end
  if p.z or p.scores then
    local fit = lab.as_fit(X, { Z = read("z", p.z, X.cols, X.cols), scores = read("scores", p.scores, X.cols, 1) })
    list[#list + 1] = { name = (p.z or p.scores):match("[^/\\]*$"), fit = fit, options = "" }
  end
  return list
end

--- Tells whether Z projects on over half of the n dimensions.
---@param fit Fit
---@param n integer
local function is_near_identity(fit, n)
  if not fit.rank or fit.rank <= n / 2 then return false end
  local _, values = fit:factors()
  return values[1] == 1 and values[fit.rank] == 1
end

--- Fits one candidate, and fills in its row as far as it gets.
local function evaluate(candidate, row, X, truth, p)
  local start = os.clock()
  local fit = candidate.fit or lab.fit(candidate.method, X, nil, { purpose = "groups" })
  if candidate.method then row.seconds = math.ceil(1000 * (os.clock() - start)) / 1000 end
  local ranking = fit
  if truth.outliers and fit.tuned then ranking = lab.fit(candidate.method, X, nil, { purpose = "outliers" }) end
  row.rank, row.parameters = fit.rank, candidate.options
  if fit.lambda and not candidate.lambda then
    local lower = ranking.lambda ~= fit.lambda and (" (%.3g for auc)"):format(ranking.lambda) or ""
    row.parameters = ("lambda=%.3g%s,%s"):format(fit.lambda, lower, row.parameters):gsub(",$", "")
  end
  if not (fit.converged and ranking.converged) then row.note = "did not converge" end
  local scores = truth.outliers and ranking.has_scores and ranking.scores
  if scores and candidate.method and lab.matrix.new(scores):norm() <= 1e-6 * X:norm() then
    row.note = row.note or "E is zero, so it ranks nothing"
  elseif scores then
    candidate.roc = comparison.roc(scores, truth)
    row.auc = candidate.roc.auc
    if row.auc < 0.5 then row.note = row.note or "the outliers score lowest" end
  end
  if is_near_identity(fit, X.cols) then
    row.note = row.note or "at this rank samples explain themselves: lower " .. (fit.lambda and "lambda" or "rank")
  end
  if truth.classes > 1 and fit.has_coefficients then
    row.accuracy, row.accuracy_sd = comparison.accuracy(fit:affinity(p.affinity), truth, p)
  end
end

return lab.recipe{
  summary = "run several methods on labelled data, and tabulate accuracy, AUC and time",
  help = [[
Every method gets the same features, normalisation, affinity and seeds. As in
the LRR papers, all samples are fitted, AUC scores how the known outliers rank,
and accuracy scores how the other samples group, with the outliers left out.

--z and --scores add a result from elsewhere, with the samples in input order.]],
  input = input.help,
  params = {
    { name = "methods", default = "lrr lrr-psd pca rpca1 rpca21 ssc sim gaussian linear",
      help = "built in or plugins, with any options: \"lrr ssc:alpha=50\"" },
    { name = "z", help = "n × n coefficients computed elsewhere: Z.npy, or mine.mat:Z" },
    { name = "scores", help = "n outlier scores computed elsewhere, the larger the more of an outlier" },
    { name = "k", type = "integer", min = 1, help = "number of groups; unset, the number of classes" },
    comparison.seeds, shared(steps.group_params, "affinity"), shared(steps.params, "normalize"),
    shared(steps.params, "outlier-label"), input.params,
  },

  run = function(p)
    lab.check_affinity(p.affinity)
    local data = input.read(p)
    if p.k and p.k > data.X.cols then lab.refuse(("--k must be at most the %d samples"):format(data.X.cols)) end
    local truth, study = comparison.truth(data, p.outlier_label), steps.prepare(data, { normalize = p.normalize })

    -- One at a time, so that the timings are fair. A method that fails keeps its row.
    local rows, curves, scored = {}, {}, false
    for i, candidate in ipairs(candidates(p, study.X)) do
      rows[i] = { method = candidate.name }
      local ok, cause = pcall(evaluate, candidate, rows[i], study.X, truth, p)
      if not ok then
        rows[i].note = tostring(cause):gsub("^[%w/]+%.lua:%d+: ", "")
        lab.warn(("%s failed: %s"):format(candidate.name, rows[i].note))
      end
      if candidate.roc then curves[#curves + 1] = candidate end
      scored = scored or rows[i].accuracy or rows[i].auc
    end
    if not scored then
      error("nothing was scored: accuracy needs a Z and two classes, and AUC needs scores and --outlier-label", 0)
    end

    local results = lab.table(COLUMNS, rows)
    local protocol = ("normalize %s; affinity %s; k %d; seeds %d%s"):format(study.normalize, p.affinity,
      p.k or truth.classes, p.seeds, truth.outliers and "; the known outliers are fitted, but not grouped" or "")
    return {
      summary = { data.summary[1], protocol, tostring(results) },
      table = results,
      sections = { #curves > 0 and comparison.roc_section(curves) or nil },
    }
  end,
}
