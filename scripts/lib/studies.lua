--- What the steps and their summaries all do with a study.
local lab = require("lrrlab")

local studies = {}

--- Counts the items that pass a test, or that are true.
---@param list table
---@param test (fun(item: any, place: integer): boolean?)?
---@return integer
function studies.count(list, test)
  local total = 0
  for i, item in ipairs(list) do
    if not test and item or test and test(item, i) then total = total + 1 end
  end
  return total
end

---@param count integer
---@param noun string
---@return string
function studies.plural(count, noun) return ("%d %s%s"):format(count, noun, count == 1 and "" or "s") end

---@param share number
---@return string
function studies.percent(share) return ("%.1f%%"):format(100 * share) end

--- Says which features were chosen, and how all were rated.
---@param r Result
---@param what string
---@param ratings { chain: string, chosen: boolean }[]
---@param measure string the key of a rating's figure
function studies.say_features(r, what, ratings, measure)
  local chosen, tried = {}, {}
  for i, rating in ipairs(ratings) do
    local chain = rating.chain == "" and "unchanged" or rating.chain:find("|") and "(" .. rating.chain .. ")"
      or rating.chain
    tried[i] = ("%s %.2f"):format(chain, rating[measure])
    if rating.chosen then
      chosen[#chosen + 1] = chain
      r:chose("features", chain, ("%s %.2f"):format(measure, rating[measure]))
    end
  end
  r:note(("%s chosen as %s; %s: %s"):format(what, table.concat(chosen, " + "), measure, table.concat(tried, ", ")))
end

--- Gives a study a newer table of samples.
---@param study table
---@param data Samples
---@return Study
function studies.update(study, data)
  data = data:all()
  study.data, study.X = data, data.X
  study.scores, study.flagged = data:column("score"), data:column("outlier")
  study.groups, study.confidence = data:column("cluster"), data:column("confidence")
  study.names, study.maps = study.model and study.model.names and (data:column("predicted") or {}), data:column("map")
  return study
end

--- Says what has left too few of the samples for a fit, or for k groups.
function studies.shortage(study, left)
  local counts, parts = { blank = 0, repeated = 0, flagged = 0 }, {}
  for i, repeated in ipairs(study.data.repeated) do
    local cause = study.data.blanks[i] ~= "" and "blank" or repeated and "repeated"
      or study.flagged and study.flagged[i] and "flagged"
    if cause then counts[cause] = counts[cause] + 1 end
  end
  for _, cause in ipairs({ "blank", "repeated", "flagged" }) do
    if counts[cause] > 0 then parts[#parts + 1] = counts[cause] .. " " .. cause end
  end
  return ("setting aside %s leaves %d of the %d samples"):format(table.concat(parts, " and "), left, #study.data)
end

--- Returns the samples that `wanted` accepts, without repeats. There must be two.
---@param wanted fun(sample: integer): boolean
---@return Samples
function studies.choose(study, wanted)
  local chosen = {}
  for i, repeated in ipairs(study.data.repeated) do
    if not repeated and wanted(i) then chosen[#chosen + 1] = i end
  end
  if #chosen < 2 then
    local cure = study.flagged and "raise --threshold" or "give at least 2 that differ"
    error(studies.shortage(study, #chosen) .. ": " .. cure, 0)
  end
  return study.data:subset(chosen)
end

--- Fits some samples. The method chooses the parameters that the user has not.
---@param data Samples
---@param purpose "groups"|"outliers"
---@return Pass
function studies.solve(data, p, purpose)
  return { data = data, fit = lab.fit(p.method, data.X, { lambda = p.lambda }, { purpose = purpose, tol = 1e-4 }) }
end

return studies
