--- The first screen of a study's report: what was found, how far to trust it, and what was chosen.
local lab = require("lrrlab")
local grouping = require("lib.grouping")
local screening = require("lib.screening")
local studies = require("lib.studies")

local count, plural = studies.count, studies.plural

local overview = {}

---@class Finding
---@field text string
---@field detail string?
---@field trust "clear"|"doubtful"|"guess"|nil

local function sentence(text) return text:sub(1, 1):upper() .. text:sub(2) .. "." end

---@param fitted Study
---@return Finding?
local function lack_of_structure(fitted)
  local unclear = fitted.spectral and grouping.is_unclear(fitted)
    or not fitted.spectral and fitted.screening and screening.explains_little(fitted)
  return unclear and {
    text = "No clear groups", trust = "guess",
    detail = "The samples do not lie near a few subspaces, so take what follows as a guess. "
      .. sentence(grouping.advice(fitted)),
  } or nil
end

---@param study Study
---@param spectral table? the details of the grouping, unless a model gave the groups
---@return Finding
local function groups(study, spectral, p)
  local sizes, unsure, grouped = {}, 0, 0
  for i, group in ipairs(study.groups) do
    if group > 0 then
      sizes[group], grouped = (sizes[group] or 0) + 1, grouped + 1
      if study.confidence[i] < 0.5 then unsure = unsure + 1 end
    end
  end
  local k, least, most = 0, math.huge, 0
  for _, size in pairs(sizes) do k, least, most = k + 1, math.min(least, size), math.max(most, size) end
  if k == 0 then return { text = "No sample is in a group", trust = "doubtful" } end
  local detail = unsure == 0 and "Every sample is placed with a confidence of 0.5 or more."
    or ("%d of %d samples are placed with a confidence below 0.5; they come first below."):format(unsure, grouped)
  local doubtful = spectral and not p.k and spectral.doubtful
  if doubtful then
    local second = spectral.candidates[2]
    local reason = spectral.k == 1 and "small or loose groups may go unseen"
      or second and ("the next most likely is %d"):format(second.k) or "its evidence is weak"
    detail = ("The number is doubtful: %s. Give --k if you know it. %s"):format(reason, detail)
  end
  return {
    text = ("%s of %s"):format(plural(k, "group"), (least < most and least .. " to " or "") .. plural(most, "sample")),
    detail = detail, trust = (doubtful or unsure > grouped / 10) and "doubtful" or "clear",
  }
end

---@param study Study
---@return Finding
local function outliers(study)
  local flagged, n = count(study.flagged, function(is) return is end), #study.flagged
  local text = ("%d of %s flagged as outliers (%.1f%%)"):format(flagged, plural(n, "sample"), 100 * flagged / n)
  if not study.cut then return { text = text, detail = "The method gives no scores, so there is no threshold." } end
  local near, is_break = lab.auto.borderline(study.scores, study.cut)
  local detail = ("A sample is flagged if it scores above %.3g. %s within a tenth of that."):format(
    study.cut, near == 0 and "None is" or near == 1 and "One is" or near .. " are")
  local held = study.model and study.model.false_alarms
  if held then
    local enough = not study.rate or held <= study.rate * (1 + 1e-9)
    detail = ("%s By %s, at most %.2g%% of good samples are flagged on average%s."):format(
      detail, plural(study.model.good, "known good sample"), 100 * held,
      enough and "" or (": they are too few for %g%%"):format(100 * study.rate))
    return { text = text, detail = detail, trust = enough and held <= 0.05 and "clear" or "doubtful" }
  end
  if flagged > 0 and not is_break then detail = detail .. " The scores show no break there, so check both sides." end
  return { text = text, detail = detail, trust = (is_break or flagged + near == 0) and "clear" or "doubtful" }
end

--- Counts the samples by their notes, without the names and places in those.
---@param data Samples
---@return Finding?
local function notes(data)
  local kinds, counts, total = {}, {}, #data.skipped
  local column = data:column("note") or {}
  for i = 1, #data do
    local kind = column[i] and column[i]:gsub(" of .*", ""):gsub(" a[st] .*", "")
    if kind then
      if not counts[kind] then kinds[#kinds + 1] = kind end
      counts[kind], total = (counts[kind] or 0) + 1, total + 1
    end
  end
  for i, kind in ipairs(kinds) do kinds[i] = ("%s (%d)"):format(kind, counts[kind]) end
  if #data.skipped > 0 then kinds[#kinds + 1] = ("unreadable (%d)"):format(#data.skipped) end
  if total == 0 then return nil end
  return { text = plural(total, "sample") .. " with a note", detail = sentence(table.concat(kinds, ", ")) }
end

---@param study Study
---@param e table as from lab.metrics.evaluate
---@return Finding?
local function against_labels(study, e)
  local parts = {}
  if e.accuracy then parts[1] = ("%.1f%% in the right group"):format(100 * e.accuracy) end
  if e.f1 then parts[#parts + 1] = ("%.1f%% of the known outliers flagged"):format(100 * e.recall) end
  if e.roc and not e.f1 then parts[#parts + 1] = ("outliers ranked with AUC %.3f"):format(e.roc.auc) end
  return #parts > 0 and {
    text = "Against your labels: " .. table.concat(parts, "; "),
    detail = "The labels only score the result: no step has learned from them."
      .. (e.accuracy and study.flagged and not e.known
        and " A flagged sample counts as wrong, unless --outlier-label names its label." or ""),
  } or nil
end

---@param study Study
---@param evaluation table as from lab.metrics.evaluate
---@param p table
---@param fitted Study the study that holds the fits, if there are any
---@return Finding[]
function overview.findings(study, evaluation, p, fitted)
  local found, warning = {}, lack_of_structure(fitted)
  found[#found + 1] = warning
  found[#found + 1] = study.groups and groups(study, fitted.spectral, p)
  found[#found + 1] = study.flagged and outliers(study)
  for i = 2, warning and #found or 0 do found[i].trust = "doubtful" end
  found[#found + 1] = notes(study.data)
  found[#found + 1] = against_labels(study, evaluation)
  return found
end

--- Lists the values that the steps chose from the data.
---@param study Study
---@param fitted Study
---@return { name: string, value: string|number, reason: string? }[]
function overview.chosen(study, p, fitted)
  local chosen = {}
  local function add(name, value, reason) chosen[#chosen + 1] = { name = name, value = value, reason = reason } end
  if fitted.spectral and not p.k then
    add("k", fitted.spectral.k, fitted.spectral.k > 1
      and ("evidence %.2f"):format(fitted.spectral.candidates[1].evidence) or "no split stands out")
  end
  for _, rating in ipairs(fitted.ratings or {}) do
    if rating.chosen then add("features", rating.chain, ("evidence %.2f"):format(rating.evidence)) end
  end
  if study.flagged and study.cut and not tonumber(p.threshold) then
    add("threshold", study.cut, study.rate and ("for %g%% false alarms"):format(100 * study.rate)
      or fitted.screening and "by the rule " .. p.threshold or "with the model")
  end
  for _, use in ipairs({ { fitted.screening, "for outliers" }, { fitted.grouping, "for groups" } }) do
    local fit = use[1] and use[1].fit
    if fit and fit.tuned and fit.lambda then add("λ", fit.lambda, use[2]) end
  end
  if fitted.affinity and fitted.affinity.neighbours and not p.affinity:find("=") then
    add("neighbours", fitted.affinity.neighbours)
  end
  if fitted.normalize and p.normalize == "auto" then add("normalize", fitted.normalize) end
  return chosen
end

overview.sentence, overview.notes = sentence, notes

return overview
