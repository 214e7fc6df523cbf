--- The step that groups the samples, and what the summary says of it.
local lab = require("lrrlab")
local result = require("lib.result")
local screening = require("lib.screening")
local studies = require("lib.studies")

local grouping = {}

grouping.level_params = {
  { name = "k", type = "integer", min = 1, help = "number of groups; unset, it is estimated" },
  { name = "level", type = "integer", min = 1, help = "the level of levels.csv to take; unset, it is chosen" },
}

grouping.params = {
  grouping.level_params,
  { name = "affinity", default = "neighbours", help = "weights between samples: neighbours, angular or abs" },
}

--- Islands are taken if they have more evidence than a fit's groups and, to split one group, the stability SURE.
--- On under LEAST_EVIDENCE they only part a few samples from the rest. Among MANY, no fit is made.
local SURE, LEAST_EVIDENCE, MANY = 0.95, 0.3, 16384

--- Tells whether to choose the features of pictures. Unless auto is asked for,
--- settings that were meant for pixels or for dino keep them.
---@param study Study
local function chooses_features(study, p)
  if not study.data.set or p.size or p.shape or p.k == 1 then return false end
  if p.features == "auto" then return true end
  return (p.features or "dino") == "dino" and not (p.lambda or p.method:find("=") or study.normalize == "none")
end

--- Returns the compact groups that lie apart, if there are any, and whether the samples'
--- lengths tell them apart. Any choice of a method's is taken as a wish for its groups.
---@param data Samples
---@return Levels?, boolean?
local function find_islands(data, p, options)
  if p.method ~= "lrr" or p.lambda or p.affinity ~= "neighbours" or p.normalize == "none" then return nil end
  local found = lab.groups.islands(data.X, options)
  if data.set or p.normalize ~= "auto" or found and #data > MANY then return found end
  local sized = lab.groups.islands(data.unprepared, options)
  if sized and sized.stability >= SURE and sized.evidence > 1.1 * (found and found.evidence or 0) then
    return sized, true
  end
  return found
end

--- Gives a study the groups of some of its samples.
---@param study Study
---@param data Samples
---@param levels Levels
---@param set_aside boolean? whether a sample that is like no other is in no group
function grouping.keep(study, data, levels, p, set_aside)
  if rawget(p, "level") and p.level ~= levels.level then
    lab.refuse(("--level is %d, but these samples have %s"):format(p.level, studies.plural(#levels.all, "level")))
  end
  study.set_aside = set_aside and not p.k
  levels = study.set_aside and levels:without_lone() or levels
  local groups, excluded, notes = levels.groups, data:column("outlier"), {}
  for i, group in ipairs(groups) do
    notes[i] = group == 0 and not (excluded and excluded[i]) and "like no other sample" or ""
  end
  study.grouped = levels:of(data, { unprepared = study.islands == "lengths" }):with{ note = notes }
  study.levels, study.spectral = levels, levels
  studies.update(study, study.grouped)
end

--- Groups the samples that `screen`, if it has run, did not flag. If it has not, scores them too.
---@param study Study
---@param p table
function grouping.group(study, p)
  local blanks = study.data.blanks
  local read = studies.choose(study, function(i)
    if study.flagged then return not study.flagged[i] end
    -- Without normalisation a flat sample still has a direction, unless it is zero.
    return blanks[i] ~= "blank" or study.normalize == "none" and study.X:get(1, i) ~= 0
  end)
  if p.k and p.k > #read then
    lab.refuse(#read < #study.data
      and ("cannot make %d groups, since %s: lower --k"):format(p.k, studies.shortage(study, #read))
      or ("cannot make %d groups of %d samples: choose k from 1 to %d"):format(p.k, #read, #read))
  end
  local data, options = read, { k = p.k, level = rawget(p, "level") }
  if chooses_features(study, p) then data, study.ratings = read:choose_features(false, { k = p.k }) end
  local replaced, screened = data.chain.text ~= read.chain.text, study.screening
  local islands, by_length = find_islands(data, p, options)

  local pass, levels
  if not (islands and islands.stability >= 0.7 and islands.evidence > LEAST_EVIDENCE and #data > MANY) then
    -- With given parameters one fit serves both purposes, as in the papers.
    pass = screened and not screened.fit.tuned and not replaced and screened or studies.solve(data, p, "groups")
    data, study.grouping, study.affinity = pass.data, pass, pass.fit:affinity(p.affinity)
    options.exclude = data:column("outlier")
    levels = lab.groups.communities(study.affinity, options)
    if not levels then
      -- A few unrelated samples each explain themselves. They stay alone, unless k merges them.
      islands, by_length = lab.groups.islands(data.X, { k = p.k, level = options.level, reach = 1e-6 }), false
      study.unclear = true
    end
  end
  if not screened and (not pass or pass.fit.has_scores) then
    -- In a fit for groups an odd sample may explain itself, and so score lowest. It also stands out best in pixels.
    local scored = screening.scored(study, read, p, pass and not (pass.fit.specific or replaced) and pass or nil)
    data = data:all():with{ score = scored:all():column("score") }:subset(data.places)
  end
  if islands and (not levels or islands.evidence > math.max(levels.evidence, LEAST_EVIDENCE)
      and (levels.k > 1 or islands.stability >= SURE)) then
    levels, study.islands, study.grouping, study.affinity = islands, by_length and "lengths" or "directions", nil, nil
  end
  grouping.keep(study, data, levels, p, screened ~= nil)
end

--- Tells whether the samples fail to form groups, or even one.
---@param study Study
function grouping.is_unclear(study)
  -- Samples that span most of their space are all close to others, and yet are no group.
  local fills_space = study.grouping and 2 * (study.grouping.fit.rank or 0) >= study.X.rows
  return study.levels.trust == "guess" or study.levels.k == 1 and fills_space
end

--- Says why there are no clear groups, and what may help.
---@param study Study
function grouping.advice(study)
  if study.data.weak then return "the faces are too small, blurred or alike: try larger photographs, or --level" end
  return "the samples do not lie near a few subspaces; try " .. (
    study.data.chain.text:find("dino") and "more pictures of each kind: a group needs about five"
    or study.data.set and "--features dino for photographs, aligned crops, or more pictures of each kind"
    or "--features standardize for columns in mixed units, --method gaussian for blobs or curves, or more samples")
end

--- Says which level was taken, and writes levels.csv.
---@param r Result
---@param study Study
local function say_levels(r, study, p)
  local levels, counts = study.levels, {}
  for i, level in ipairs(levels.all) do counts[i] = level.k end
  local stability = levels.stability > 0 and ("stability %.2f"):format(levels.stability) or nil
  study.level_table = levels:table(study.grouped)
  study.level_table:write("levels.csv")
  if not p.k and not rawget(p, "level") then r:chose("k", levels.k, stability) end
  r:note(#counts > 1 and result.clauses(
    ("level %d of %d"):format(levels.level, #counts), stability,
    ("levels.csv has %s groups"):format(table.concat(counts, ", "))) or nil)
  r:say(levels.rival ~= levels.level and not p.k and {
    text = ("level %d, of %s, is nearly as good"):format(levels.rival, studies.plural(counts[levels.rival], "group")),
    detail = ("--level %d takes it"):format(levels.rival),
  } or nil)
end

--- Says how many groups there are, and how far to trust them.
---@param r Result
---@param study Study
---@param p table
function grouping.say(r, study, p)
  local sizes, k, least, most, lone = {}, 0, math.huge, 0, 0
  for _, group in ipairs(study.groups) do
    if group > 0 then sizes[group] = (sizes[group] or 0) + 1 end
  end
  for _, size in pairs(sizes) do
    k, least, most, lone = k + 1, math.min(least, size), math.max(most, size), lone + (size == 1 and 1 or 0)
  end
  local unsure = studies.count(study.groups, function(group, i) return group > 0 and study.confidence[i] < 0.5 end)
  local aside = studies.count(study.groups, function(group, i)
    return group == 0 and study.set_aside and not (study.flagged and study.flagged[i])
  end)
  local trust = (k == 0 or study.unclear) and "guess" or (study.model or study.levels).trust
  trust = trust == "guess" and "doubtful" or trust
  r:say{
    text = (k == 0 and "no sample is in a group" or k == 1 and "1 group of " .. studies.plural(most, "sample")
      or least == most and ("%d groups of %d each"):format(k, most)
      or ("%d groups of %d to %d samples"):format(k, least, most)) .. (trust and " (" .. trust .. ")" or ""),
    detail = result.clauses(
      lone > 0 and lone < k and lone .. " of them of one sample", aside > 0 and aside .. " like no other set aside",
      study.new_groups and study.new_groups > 0
        and ("%d of them new, from number %d"):format(study.new_groups, study.model.k - study.new_groups + 1),
      unsure > 0 and unsure .. " placed with confidence below 0.5",
      k == 1 and study.levels and not p.k and "no split stands out: --k forces one"),
    trust = trust,
    metrics = { k = study.model and study.model.k or k },
  }
  if not study.model then say_levels(r, study, p) end
end

return grouping
