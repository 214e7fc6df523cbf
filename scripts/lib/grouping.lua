--- The step that groups the samples, and what the summary says of it.
local lab = require("lrrlab")
local result = require("lib.result")
local screening = require("lib.screening")
local studies = require("lib.studies")

local grouping = {}

grouping.params = {
  { name = "k", type = "integer", min = 1, help = "number of groups; unset, it is estimated" },
  { name = "affinity", default = "neighbours", help = "weights between samples: neighbours, angular or abs" },
}

--- Tells whether to choose the features of pictures. Unless auto is asked for,
--- settings that were meant for pixels keep them.
---@param study Study
local function chooses_features(study, p)
  if not study.data.set or p.size or p.shape or p.k == 1 then return false end
  return p.features == "auto" or not (p.features or p.lambda or p.method:find("=") or study.normalize == "none")
end

--- Groups the samples that `screen`, if it has run, did not flag. If it has not, scores them too.
---@param study Study
---@param p table
function grouping.group(study, p)
  local read = studies.choose(study, function(i)
    if study.flagged then return not study.flagged[i] end
    -- Without normalisation a flat sample still has a direction, unless it is zero.
    return study.data.blanks[i] ~= "blank" or study.normalize == "none" and study.X:get(1, i) ~= 0
  end)
  if p.k and p.k > #read and #read < #study.data then
    lab.refuse(("cannot make %d groups, since %s: lower --k"):format(p.k, studies.shortage(study, #read)))
  end
  local data = read
  if chooses_features(study, p) then data, study.ratings = read:choose_features(p.k ~= nil) end
  local replaced = data.chain.text ~= read.chain.text

  -- With given parameters one fit serves both purposes, as in the papers.
  local pass = study.screening
  if not pass or pass.fit.tuned or replaced then pass = studies.solve(data, p, "groups") end
  data = pass.data
  if not study.screening and pass.fit.has_scores then
    -- In a fit for groups an odd sample may explain itself, and so score lowest. It also stands out best in pixels.
    if pass.fit.tuned or replaced then study.screening = studies.solve(read, p, "outliers") end
    local scored = screening.scored(study, study.screening or pass)
    data = data:all():with{ score = scored:all():column("score") }:subset(data.places)
  end

  study.grouping, study.affinity = pass, pass.fit:affinity(p.affinity)
  local excluded, notes = data:column("outlier"), {}
  local groups, details = lab.spectral(study.affinity, p.k, { exclude = excluded })
  for i, group in ipairs(groups) do
    notes[i] = group == 0 and not (excluded and excluded[i]) and "tied to no other sample" or ""
  end
  local found = { cluster = groups, confidence = details.confidence, note = notes }
  pass.data = data:with(found, { cluster = 0, confidence = 0 })
  study.spectral = details
  studies.update(study, pass.data)
end

--- Tells whether the samples fail to form groups, or even one.
---@param study Study
function grouping.is_unclear(study)
  -- Samples that span most of their space are all close to others, and yet are no group.
  local fills_space = 2 * (study.grouping.fit.rank or 0) >= study.X.rows
  return study.spectral.unclear or study.spectral.k == 1 and fills_space
end

--- Says what may help where there are no clear groups.
---@param study Study
function grouping.advice(study)
  if study.data.chain.text:find("dino") then return "try more pictures of each kind: a group needs about five" end
  if study.data.set then return "try --features dino for photographs, aligned crops, or more pictures of each kind" end
  return "try --features standardize for columns in mixed units, --method gaussian for blobs or curves, or more samples"
end

local function describe_estimate(spectral)
  if spectral.k == 1 then
    return ("k estimated as 1%s, since no split stands out: --k forces one"):format(
      spectral.doubtful and " (doubtful)" or "")
  end
  local others = {}
  for rank = 2, math.min(4, #spectral.candidates) do
    others[rank - 1] = ("%d (%.2f)"):format(spectral.candidates[rank].k, spectral.candidates[rank].evidence)
  end
  return ("k estimated as %d%s, on evidence %.2f%s%s"):format(
    spectral.k, spectral.doubtful and " (doubtful)" or "", spectral.candidates[1].evidence,
    spectral.chance > 0 and (" against %.2f by chance"):format(spectral.chance) or "",
    #others > 0 and "; runners-up " .. table.concat(others, ", ") or "")
end

--- Says how many groups there are, and how that was decided.
---@param r Result
---@param study Study
---@param p table
function grouping.say(r, study, p)
  local sizes, spectral, k, least, most, grouped = {}, study.spectral, 0, math.huge, 0, 0
  for _, group in ipairs(study.groups) do
    if group > 0 then sizes[group], grouped = (sizes[group] or 0) + 1, grouped + 1 end
  end
  for _, size in pairs(sizes) do k, least, most = k + 1, math.min(least, size), math.max(most, size) end
  local unsure = studies.count(study.groups, function(group, i) return group > 0 and study.confidence[i] < 0.5 end)
  local estimated = spectral and not p.k
  local doubtful = k == 0 or study.unclear or estimated and spectral.doubtful or unsure > grouped / 10
  r:say{
    text = k == 0 and "no sample is in a group" or k == 1 and "1 group of " .. studies.plural(most, "sample")
      or least == most and ("%d groups of %d each"):format(k, most)
      or ("%d groups of %d to %d samples"):format(k, least, most),
    detail = result.clauses(
      unsure > 0 and unsure .. " placed with confidence below 0.5", estimated and describe_estimate(spectral)),
    trust = doubtful and "doubtful" or "clear",
    metrics = { k = spectral and spectral.k or study.model.k },
  }
  if estimated then
    r:chose("k", spectral.k, spectral.k > 1 and ("evidence %.2f"):format(spectral.candidates[1].evidence) or nil)
  end
end

return grouping
