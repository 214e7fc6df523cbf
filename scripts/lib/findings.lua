--- Turns a study into what a recipe returns: summary, metrics and results.csv.
local lab = require("lrrlab")
local grouping = require("lib.grouping")
local report = require("lib.report")
local screening = require("lib.screening")

local findings = {}

local function percent(fraction) return ("%.1f%%"):format(100 * fraction) end

--- Tells whether the samples fail to explain one another, or to form groups.
---@param study Study
local function lacks_structure(study)
  if study.spectral then return grouping.is_unclear(study) end
  return screening.explains_little(study)
end

local NORMALISED = {
  center = "samples centred and scaled to length 1",
  unit = "samples scaled to length 1",
  none = "samples as they are",
}

local function describe_method(study, p)
  local lambdas = {}
  for _, use in ipairs({ { study.screening, "outliers" }, { study.grouping, "groups" } }) do
    local pass = use[1]
    if pass and pass.fit.tuned and pass.fit.lambda then
      lambdas[#lambdas + 1] = ("%.3g for %s"):format(pass.fit.lambda, use[2])
    end
  end
  local fit = (study.screening or study.grouping).fit
  local parts = { "method " .. p.method, NORMALISED[study.normalize] }
  if #lambdas > 0 then
    parts[#parts + 1] = ("λ chosen as %s"):format(table.concat(lambdas, " and "))
  elseif fit.lambda then
    local caveat = p.lambda and study.normalize ~= "none" and " (for raw values, add --normalize none)" or ""
    parts[#parts + 1] = ("λ %.3g%s"):format(fit.lambda, caveat)
  end
  if fit.reduced_rank then parts[#parts + 1] = "data reduced to rank " .. fit.reduced_rank end
  local w = study.affinity
  if w then
    parts[#parts + 1] = "affinity " .. p.affinity .. (w.neighbours and (" (%d each)"):format(w.neighbours) or "")
      .. (w.landmarks and (" through %d landmarks"):format(w.landmarks) or "")
  end
  return table.concat(parts, "; ")
end

--- Suggests --outlier-label for a class that was mostly set aside, which otherwise counts as wrong.
local function hint_at_outlier_label(study)
  local labels, lead = study.data.labels, {}
  for i, label in ipairs(labels) do lead[label] = (lead[label] or 0) + (study.flagged[i] and 1 or -1) end
  for _, label in ipairs(labels) do
    if label ~= "" and lead[label] > 0 then
      return ("most samples labelled %q were flagged: if they are known outliers, say so with --outlier-label")
        :format(label)
    end
  end
end

--- Scores a study against its labels, which no step before this one reads.
---@param study Study
---@param p table
---@param result table gains lines and metrics
---@return table evaluation as from lab.metrics.evaluate
function findings.evaluate(study, p, result)
  local labels, metrics, lines = study.data.labels, result.metrics, result.summary
  local e = labels and lab.metrics.evaluate(labels, {
    outlier_label = p.outlier_label, scores = study.scores, flagged = study.flagged, groups = study.groups,
  }) or {}
  if p.outlier_label and not e.known then
    lab.warn(("no sample has the label %q, so outliers are not scored"):format(p.outlier_label))
  end
  if e.roc then
    metrics.auc, metrics.f1, metrics.precision, metrics.recall = e.roc.auc, e.f1, e.precision, e.recall
    lines[#lines + 1] = ("outliers against labels: AUC %.4f"):format(e.roc.auc)
      .. (e.f1 and (", F1 %.3f (precision %.3f, recall %.3f)"):format(e.f1, e.precision, e.recall) or "")
  end
  if e.accuracy then
    metrics.accuracy, metrics.nmi = e.accuracy, e.nmi
    lines[#lines + 1] = ("groups against labels: accuracy %s of %d samples, NMI %.3f"):format(
      percent(e.accuracy), e.grouped, e.nmi)
  end
  if labels and study.flagged and not p.outlier_label then lines[#lines + 1] = hint_at_outlier_label(study) end
  return e
end

--- Returns a recipe's result.
---@param study Study
---@param p table
---@return table
function findings.result(study, p)
  local summary, metrics = {}, {}
  local function say(first, second)
    summary[#summary + 1] = first
    summary[#summary + 1] = second
  end
  screening.warn(study)
  if lacks_structure(study) then
    metrics.unclear = 1
    say("no clear groups: the samples do not lie near a few subspaces, so take what follows as a guess",
      grouping.advice(study))
  end
  for _, line in ipairs(study.data.summary) do say(line) end
  say(grouping.describe_features(study))
  say(describe_method(study, p), screening.describe_notes(study))
  if study.flagged then say(screening.describe(study, p, metrics)) end
  if study.groups then say(grouping.describe(study, p, metrics)) end
  metrics.lambda = (study.grouping or study.screening).fit.lambda
  local result = { summary = summary, metrics = metrics, table = study.data:results() }
  local evaluation = findings.evaluate(study, p, result)
  -- The report of a run on a part of the input waits for the results of the whole.
  if not study.data.drawn_from then report.add(result, study, evaluation, p) end
  return result
end

return findings
