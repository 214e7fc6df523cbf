--- Scores a study against its labels and masks, which no other step reads.
local lab = require("lrrlab")
local result = require("lib.result")
local studies = require("lib.studies")

local count, plural, percent = studies.count, studies.plural, studies.percent

local evaluation = {}

evaluation.label_param = { name = "outlier-label", help = "the label of the known outliers, to score the result" }
evaluation.truth_param = { name = "truth", help = "masks of the defects, to score the maps; a good picture needs none" }

---@param e table as from lab.metrics.evaluate
local function detection(e) return { auc = e.roc.auc, f1 = e.f1, precision = e.precision, recall = e.recall } end

--- Suggests --outlier-label for a class that was mostly set aside, which otherwise counts as wrong.
---@param study Study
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

---@param r Result
---@param study Study
local function score_outliers_and_groups(r, study, p)
  local e = lab.metrics.evaluate(study.data.labels, {
    outlier_label = p.outlier_label, scores = study.scores, flagged = study.flagged, groups = study.groups,
  })
  r:say(e.roc and {
    text = ("outliers against labels: AUC %.4f"):format(e.roc.auc)
      .. (e.f1 and (", F1 %.3f (precision %.3f, recall %.3f)"):format(e.f1, e.precision, e.recall) or ""),
    metrics = detection(e),
  })
  r:say(e.accuracy and {
    text = ("groups against labels: accuracy %s of %d samples, NMI %.3f, F over pairs %.3f"):format(
      percent(e.accuracy), e.grouped, e.nmi, e.pair_f1),
    metrics = { accuracy = e.accuracy, nmi = e.nmi, pair_f1 = e.pair_f1 },
  })
  if study.flagged and not p.outlier_label then r:note(hint_at_outlier_label(study)) end
  return e
end

--- Calls each sample "member" if its label is a known name, and else "stranger". It is "" without a label,
--- or if most samples of its label are known ones, as when the known folder lies inside the input.
---@param study Study
---@return string[]
local function true_kinds(study, p)
  local is_name, majority, kinds, labels = {}, {}, {}, study.data.labels
  for _, name in ipairs(study.model.names) do is_name[name] = name ~= p.outlier_label end
  for i, label in ipairs(labels) do majority[label] = (majority[label] or 0) + (study.scores[i] == 0 and 1 or -1) end
  for i, label in ipairs(labels) do
    kinds[i] = is_name[label] and "member" or (label == "" or majority[label] > 0) and "" or "stranger"
  end
  return kinds
end

---@param r Result
---@param study Study
local function score_names(r, study, p)
  local kinds, labels = true_kinds(study, p), study.data.labels
  local function members(test) return count(kinds, function(kind, i) return kind == "member" and test(i) end) end
  local total = members(function() return true end)
  if total == 0 then
    r:note("no label of the input is a known name, so nothing is scored")
    return {}
  end
  local right = members(function(i) return study.names[i] == labels[i] end)
  local known = members(function(i) return study.scores[i] == 0 end)
  local new = members(function(i) return study.names[i] == labels[i] and study.scores[i] > 0 end)
  r:say{
    text = ("names against labels: accuracy %s of %d samples"):format(percent(right / total), total),
    detail = known == total and "all of them are known samples, so this is no test" or result.clauses(
      ("%d of them flagged as strangers"):format(members(function(i) return study.flagged[i] end)),
      known > 0 and ("without the %d known ones, accuracy %s"):format(known, percent(new / (total - known)))),
    metrics = { accuracy = right / total },
  }
  local e = lab.metrics.evaluate(kinds, { outlier_label = "stranger", scores = study.scores, flagged = study.flagged })
  r:say(e.roc and {
    text = ("strangers against labels: AUC %.4f"):format(e.roc.auc), metrics = detection(e),
    detail = ("%s of %s flagged"):format(percent(e.recall), plural(count(e.known), "true stranger")),
  })
  return e
end

--- Finds the masks of p.truth for a set's pictures, and refuses them if none matches.
---@param set Set
---@param p table
---@return Truth
function evaluation.truth(set, p)
  local names = {}
  for i, entry in ipairs(set.entries) do names[i] = entry.name end
  return lab.maps.truth(p.truth, names)
end

---@param r Result
---@param study Study
local function score_maps(r, study, p)
  local labels, auc, marked, unused = {}, evaluation.truth(study.data.set, p):pool(study.data.names, study.maps)
  if unused > 0 then
    lab.warn(plural(unused, "mask") .. " of --truth match no picture: a picture without a mask counts as good")
  end
  for i, is_marked in ipairs(marked) do labels[i] = is_marked and "bad" or "good" end
  local e = lab.metrics.evaluate(labels, { outlier_label = "bad", scores = study.scores, flagged = study.flagged })
  local metrics = e.roc and detection(e) or {}
  metrics.pixel_auc = auc
  r:say{
    text = ("against the truth: AUC %s%.3f over pixels"):format(
      e.roc and ("%.3f over pictures and "):format(e.roc.auc) or "", auc),
    detail = e.roc and ("the flags have precision %.3f and recall %.3f"):format(e.precision, e.recall),
    metrics = metrics,
  }
end

--- Says how well a study agrees with its labels, and with p.truth.
---@param r Result
---@param study Study
---@param p table
---@return table evaluation as from lab.metrics.evaluate
function evaluation.say(r, study, p)
  local e = study.data.labels and (study.names and score_names or score_outliers_and_groups)(r, study, p) or {}
  if p.outlier_label and not e.known then
    lab.warn(("no sample has the label %q, so outliers are not scored"):format(p.outlier_label))
  end
  if rawget(p, "truth") then score_maps(r, study, p) end
  return e
end

return evaluation
