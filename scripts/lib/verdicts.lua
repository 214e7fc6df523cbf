--- Decides what is wrong with each sample of an audit, and which to keep.
local lab = require("lrrlab")
local screening = require("lib.screening")
local studies = require("lib.studies")

local verdicts = {}

---@class Audit
---@field data Samples
---@field pairs { a: integer, b: integer, similarity: number, kind: string }[] the copies
---@field splits string[]
---@field review table as from Samples:review
---@field labels string[]? unless they only repeat the splits
---@field checked string[] each sample's verdict in --corrections, or ""
---@field agreement number? the share of the labels that the other samples give too
---@field plain boolean whether the features are too plain for the pictures
---@field suspects integer[] the samples whose label is likely wrong, likeliest first
---@field cut number? the score above which a sample is off-topic
---@field faults string[] what makes each sample bad, or ""
---@field keep boolean[]

--- Plain features of pictures must give this share of the labels to be believed.
local LEAST_AGREEMENT = 0.75

---@param audit Audit
local function judge_labels(audit)
  local review, judged, agreed, scores, suggested = audit.review, 0, 0, {}, {}
  for i = 1, audit.labels and #audit.data or 0 do
    local margin = review.margins[i]
    if margin then judged, agreed = judged + 1, agreed + (margin < 0 and 1 or 0) end
  end
  audit.agreement, audit.suspects = judged > 0 and agreed / judged or nil, {}
  if audit.agreement then
    audit.plain = screening.has_plain_features(audit.data) and audit.agreement < LEAST_AGREEMENT
  else
    audit.plain = screening.are_snapshots(audit.data)
  end
  for i = 1, audit.agreement and not audit.plain and #audit.data or 0 do
    scores[i] = audit.checked[i] == "" and review.margins[i] or nil
    if scores[i] and scores[i] > review.suspect then
      audit.suspects[#audit.suspects + 1], suggested[i] = i, review.rivals[i]
    end
  end
  table.sort(audit.suspects, function(a, b) return scores[a] > scores[b] or scores[a] == scores[b] and a < b end)
  return scores, suggested
end

--- Returns the score above which a sample lies far out among those that are not blank: about
--- 2.7 standard deviations of the logarithm.
---@param scores number[]
local function far_out(scores)
  local positive = {}
  for _, score in ipairs(scores) do positive[#positive + 1] = score > 0 and score or nil end
  if #positive < 12 then return nil end
  local spread = lab.matrix.new(positive)
  local median = spread:median()
  return median * math.max(1.4, (spread:quantile(0.75) / median) ^ 4)
end

---@param audit Audit
local function find_faults(audit, p)
  local scores, faults, blanks = audit.review.distances, audit.data.faults, audit.data.blanks
  audit.cut = p.threshold or not audit.plain and far_out(scores) or nil
  for i, checked in ipairs(audit.checked) do
    faults[i] = checked == "good" and "" or blanks[i] ~= "" and blanks[i] or faults[i] ~= "" and faults[i]
      or audit.cut and scores[i] > audit.cut and "off-topic" or checked == "bad" and "marked bad" or ""
  end
  audit.faults = faults
end

--- Returns the copy that stands for each sample: the best, unless that is bad or another's label is likelier.
---@param audit Audit
local function choose_copies(audit, suggested)
  local originals, chosen, margins = audit.data.originals, {}, audit.review.margins
  local function rank(i)
    return (audit.faults[i] ~= "" and 8 or 0) + (audit.checked[i] == "good" and 0 or 4) + (suggested[i] and 2 or 0)
      + (audit.labels and not margins[i] and 1 or 0)
  end
  for i, original in ipairs(originals) do
    if rank(i) < rank(chosen[original] or original) then chosen[original] = i end
  end
  for i, original in ipairs(originals) do originals[i] = chosen[original] or original end
  return originals
end

--- Adds the verdicts to an audit, and their columns to its samples.
---@param audit Audit
---@param p table
function verdicts.decide(audit, p)
  local data, labels = audit.data, audit.data.labels
  local by_row = p.corrections and data:checked(p.corrections) or {}
  audit.checked, audit.keep = {}, {}
  for i, row in ipairs(data.rows) do audit.checked[i] = by_row[row] or "" end
  audit.labels = labels and studies.count(labels, function(label, i) return label ~= audit.splits[i] end) > 0
    and labels or nil
  local label_scores, suggested = judge_labels(audit)
  find_faults(audit, p)
  local names, notes, flagged, checked = data.names, {}, {}, {}
  for i, best in ipairs(choose_copies(audit, suggested)) do
    flagged[i], checked[i] = audit.faults[i] ~= "", audit.checked[i] ~= ""
    audit.keep[i] = not flagged[i] and (best == i or checked[i])
    notes[i] = flagged[i] and audit.faults[i] or not audit.keep[i] and "copy of " .. names[best]
      or suggested[i] and "looks like " .. suggested[i] or ""
  end
  audit.data = data:with{
    split = audit.splits, suggested = suggested, label_score = label_scores, outlier = flagged, note = notes,
    score = (audit.cut or not audit.plain) and audit.review.distances or nil, keep = audit.keep,
    checked = p.corrections and checked,
  }
end

--- Tells whether a pair lies in two splits, and whether it has two labels.
---@param audit Audit
---@return boolean, boolean
function verdicts.conflicts(audit, pair)
  local function differ(cells) return cells ~= nil and cells[pair.a]:lower() ~= cells[pair.b]:lower()
    and cells[pair.a] ~= "" and cells[pair.b] ~= "" end
  return differ(audit.splits), differ(audit.labels)
end

--- Writes pairs.csv and clean.csv.
---@param audit Audit
function verdicts.write(audit)
  local names, rows = audit.data.names, {}
  for k, pair in ipairs(audit.pairs) do
    rows[k] = { names[pair.a], names[pair.b], math.floor(1e4 * pair.similarity + 0.5) / 1e4, pair.kind,
      verdicts.conflicts(audit, pair) }
  end
  lab.table({ "a", "b", "similarity", "kind", "across_splits", "two_labels" }, rows):write("pairs.csv")
  local paths, kept = audit.data.paths, { {}, {}, {} }
  for column, cells in ipairs({ paths or names, audit.labels or {}, audit.splits }) do
    for i, keep in ipairs(audit.keep) do kept[column][#kept[column] + 1] = keep and (cells[i] or "") or nil end
  end
  local first = paths and "path" or "sample"
  lab.table({ first, "label", "split" }, { [first] = kept[1], label = kept[2], split = kept[3] }):write("clean.csv")
end

return verdicts
