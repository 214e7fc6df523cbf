--- The summary, report and export of samples that a model has named.
local lab = require("lrrlab")
local model = require("lib.model")
local overview = require("lib.overview")
local report = require("lib.report")
local studies = require("lib.studies")

local count, plural = studies.count, studies.plural

local names = {}

---@class Known
---@field data Samples those that the model was learned from
---@field ratings { chain: string, error: number, chosen: boolean }[] the features that were tried
---@field members number[] the scores of samples that were left out alone
---@field misnamed string[] those of them that got another name
---@field strangers number[] the scores of samples whose whole name was left out

--- Adds a line to the summary, and the same as a finding to the report.
---@param result table
---@param text string
---@param detail string?
---@param trust "clear"|"doubtful"|"guess"|nil
local function say(result, text, detail, trust)
  table.insert(result.summary, detail and text .. "; " .. detail or text)
  detail = detail and overview.sentence(detail)
  table.insert(result.findings, { text = text:sub(1, 1):upper() .. text:sub(2), detail = detail, trust = trust })
end

local function percent(part, whole) return ("%.1f%%"):format(100 * part / whole) end

---@param known Known
---@param result table
local function describe_choice(known, result)
  local chosen, tried = {}, {}
  for i, rating in ipairs(known.ratings) do
    local chain = rating.chain == "" and "unchanged" or rating.chain:find("|") and "(" .. rating.chain .. ")"
      or rating.chain
    tried[i] = ("%s %.2f"):format(chain, rating.error)
    if rating.chosen then
      chosen[#chosen + 1] = chain
      table.insert(result.chosen, { name = "features", value = chain, reason = ("error %.2f"):format(rating.error) })
    end
  end
  table.insert(result.summary, #tried == 0 and "features not chosen, as that needs two names, and two samples of one"
    or ("features chosen as %s; errors: %s"):format(table.concat(chosen, " + "), table.concat(tried, ", ")))
end

--- Says how many samples got a name, and how the known ones fared while they were left out.
---@param study Study
---@param known Known?
local function describe_names(study, known, result)
  local named = count(study.flagged, function(flagged) return not flagged end)
  local unsure = count(study.flagged, function(flagged, i) return not flagged and study.confidence[i] < 0.5 end)
  local text = ("%d of %s named"):format(named, plural(#study.data, "sample"))
  if unsure > 0 then text = ("%s, %d with confidence below 0.5"):format(text, unsure) end
  if not known or result.metrics.k == 1 or #known.members == 0 then return say(result, text) end
  local tried, wrong = #known.members, #known.misnamed
  result.metrics.known_accuracy = 1 - wrong / tried
  local detail = ("left out in turn, %d of %d known samples get their own name"):format(tried - wrong, tried)
  if wrong > 0 then
    detail = ("%s, but not %s%s"):format(
      detail, table.concat(known.misnamed, ", ", 1, math.min(3, wrong)), wrong > 3 and " and others" or "")
  end
  say(result, text, detail, wrong <= tried / 10 and "clear" or wrong <= tried / 2 and "doubtful" or "guess")
end

---@param study Study
---@param known Known?
local function describe_strangers(study, known, p, result)
  local learned, flagged = study.model, count(study.flagged, function(is) return is end)
  result.metrics.outliers, result.metrics.threshold = flagged, study.cut
  if not study.cut then
    return say(result, "strangers are not sought", "that needs two known samples of a name, or --threshold", "doubtful")
  end
  if not p.threshold then
    table.insert(result.chosen, { name = "threshold", value = study.cut, reason = "by known samples left out" })
  end
  local text = ("%d flagged as strangers (%s), with a score above %.3g"):format(
    flagged, percent(flagged, #study.data), study.cut)
  local rate, strangers = learned.false_alarms, known and known.strangers or {}
  if not rate then return say(result, text) end
  result.metrics.false_alarms = rate
  local detail = ("by the known samples, that flags at most %.2g%% of true members"):format(100 * rate)
  local sound = rate < 0.15
  if #strangers > 0 then
    local caught = count(strangers, function(score) return score > study.cut end) / #strangers
    detail, sound = ("%s, and about %.0f%% of strangers"):format(detail, 100 * caught), sound and caught >= 0.7
  end
  -- Many scores near the threshold suggest that the new samples vary more than the known ones.
  local borderline, is_break = lab.auto.borderline(study.scores, study.cut)
  if flagged > rate * #study.data and not is_break then
    detail, sound = ("%s; %d score within a tenth of the threshold, so check them"):format(detail, borderline), false
  end
  say(result, text, detail, sound and "clear" or "doubtful")
end

--- Calls each sample "member" if its label is a known name, and else "stranger". It is "" without a label,
--- or if most samples of its label are known ones, as when the known folder lies inside the input.
---@param study Study
---@return string[]
local function true_kinds(study, p)
  local is_name, majority, kinds, labels = {}, {}, {}, study.data.labels or {}
  for _, name in ipairs(study.model.names) do is_name[name] = name ~= p.outlier_label end
  for i, label in ipairs(labels) do majority[label] = (majority[label] or 0) + (study.scores[i] == 0 and 1 or -1) end
  for i, label in ipairs(labels) do
    kinds[i] = is_name[label] and "member" or (label == "" or majority[label] > 0) and "" or "stranger"
  end
  return kinds
end

--- Scores the names and the flags against the input's labels.
---@param study Study
---@return table? roc
local function evaluate(study, p, result)
  local kinds, predicted, metrics = true_kinds(study, p), study.data:column("predicted") or {}, result.metrics
  local function members(test) return count(kinds, function(kind, i) return kind == "member" and test(i) end) end
  local total, labels = members(function() return true end), study.data.labels
  if total == 0 then
    if labels then table.insert(result.summary, "no label of the input is a known name, so nothing is scored") end
    return nil
  end
  local right = members(function(i) return predicted[i] == labels[i] end)
  local repeats = members(function(i) return study.scores[i] == 0 end)
  metrics.accuracy = right / total
  local detail = ("%d of them flagged as strangers"):format(members(function(i) return study.flagged[i] end))
  if repeats > 0 and repeats < total then
    local new = members(function(i) return predicted[i] == labels[i] and study.scores[i] > 0 end)
    detail = ("%s; without the %d known ones, accuracy %s"):format(detail, repeats, percent(new, total - repeats))
  elseif repeats > 0 then
    detail = "all of them are known samples, so this is no test"
  end
  say(result, ("names against labels: accuracy %s of %d samples"):format(percent(right, total), total), detail)

  local e = lab.metrics.evaluate(kinds, { outlier_label = "stranger", scores = study.scores, flagged = study.flagged })
  if e.roc then
    metrics.auc, metrics.f1, metrics.precision, metrics.recall = e.roc.auc, e.f1, e.precision, e.recall
    say(result, ("strangers against labels: AUC %.4f"):format(e.roc.auc), ("%s of %s flagged"):format(
      percent(e.recall, 1), plural(count(e.known, function(is) return is end), "true stranger")))
  end
  return e.roc
end

---@param study Study
---@param known Known?
local function samples_section(study, known, p)
  local commands = report.commands("outliers")
  commands.known = { recipe = not known and "recognize" or nil, without = { "threshold", "known-labels" } }
  return lab.report.samples("Samples", study.data, {
    text = "The least sure names come first, and under each its least sure samples. A high score marks a stranger. "
      .. "Click a sample to see it with its results and its nearest neighbours.",
    commands = commands, threshold = study.cut, errors = study.errors, shape = report.shape(p, study.model.features),
  })
end

--- Exports the pictures into a folder for each name, and the strangers into one that is no name.
---@param study Study
---@param link boolean
---@return string
local function export(study, link)
  local folders, predicted, strangers = {}, study.data:column("predicted"), "strangers"
  while count(study.model.names, function(name) return name == strangers end) > 0 do strangers = "_" .. strangers end
  for i, flagged in ipairs(study.flagged) do folders[i] = flagged and strangers or predicted[i] end
  return report.export(study.data, folders, link)
end

--- Makes a recipe's result of the rows that a model with names gave.
---@param learned Model
---@param rows Table
---@param p table
---@param known Known? what the model has just been learned from
---@return table
function names.summarize(learned, rows, p, known)
  local study = model.study(learned, rows, p)
  if study.cut <= 0 then study.cut = nil end
  local result = { summary = {}, findings = {}, chosen = {}, metrics = { k = #learned.names }, table = rows }
  if known then
    result.summary[1] = ("known: %s in %s"):format(plural(#learned.names, "name"), known.data.summary[1])
    describe_choice(known, result)
  end
  describe_names(study, known, result)
  describe_strangers(study, known, p, result)
  local notes = overview.notes(study.data)
  if notes then
    table.insert(result.findings, notes)
    table.insert(result.summary, ("%s: %s"):format(notes.text, notes.detail:lower():sub(1, -2)))
  end
  local roc = evaluate(study, p, result)
  result.sections = { samples_section(study, known, p), roc and lab.report.figure("Labels", report.roc_figure(roc)) }
  if p.export or p.link then table.insert(result.summary, export(study, p.link)) end
  return result
end

return names
