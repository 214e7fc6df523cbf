--- What a summary says of samples that a model has named.
local studies = require("lib.studies")

local count, plural = studies.count, studies.plural

local names = {}

---@class Known
---@field data Samples those that the model was learned from
---@field ratings { chain: string, error: number, chosen: boolean }[] the features that were tried
---@field members number[] the scores of samples that were left out alone
---@field misnamed string[] those of them that got another name
---@field strangers number[] the scores of samples whose whole name was left out

--- Says what a model of names was learned from, and with which features.
---@param r Result
---@param learned Model
---@param known Known
function names.say_known(r, learned, known)
  r:note(("known: %s in %s"):format(plural(#learned.names, "name"), known.data.summary[1]))
  if known.data.chain.text == "face" then return end
  if #known.ratings == 0 then return r:note("features not chosen, as that needs two names, and two samples of one") end
  studies.say_features(r, "features", known.ratings, "error")
end

--- Says how many samples got a name, and how the known ones fared while they were left out.
---@param r Result
---@param study Study
function names.say(r, study)
  local known, k = study.known, #study.model.names
  local unsure = count(study.flagged, function(flagged, i) return not flagged and study.confidence[i] < 0.5 end)
  local said = {
    text = ("%d of %s named"):format(#study.data - count(study.flagged), plural(#study.data, "sample"))
      .. (unsure > 0 and (", %d with confidence below 0.5"):format(unsure) or ""),
    metrics = { k = k },
  }
  if known and k > 1 and #known.members > 0 then
    local tried, wrong = #known.members, #known.misnamed
    said.metrics.known_accuracy = 1 - wrong / tried
    said.detail = ("left out in turn, %d of %d known samples get their own name"):format(tried - wrong, tried)
      .. (wrong > 0 and ", but not " .. table.concat(known.misnamed, ", ", 1, math.min(3, wrong)) or "")
      .. (wrong > 3 and " and others" or "")
    said.trust = wrong <= tried / 10 and "clear" or wrong <= tried / 2 and "doubtful" or "guess"
  end
  r:say(said)
end

return names
