--- What a summary says of the flagged samples and of the notes, whatever scored them.
local lab = require("lrrlab")
local result = require("lib.result")
local studies = require("lib.studies")

local count, plural, percent = studies.count, studies.plural, studies.percent

local flags = {}

--- Tells whether a batch as a whole scores higher than the samples that its model was calibrated on.
--- Three quarters of the good ones have a p-value above 0.25, however many others are bad.
---@param study Study
---@return boolean
local function has_drifted(study)
  local n, kept = #study.data, #study.data - count(study.flagged)
  local usual = count(study.data:column("p_value"), function(p_value) return p_value > 0.25 end)
  return n >= 10 and (kept >= 10 or kept <= n / 20) and usual <= kept / 3 and n - kept > study.model.false_alarms * n
end

--- Says what rate of false alarms a study's model holds, and whether that is enough.
---@param study Study
---@param is_break boolean whether the threshold lies in a break between the scores
---@return string, boolean
local function promise(study, is_break)
  local held, wanted = study.model.false_alarms, study.rate
  local kind = study.names and "true members" or "good samples"
  local line = ("by %s, at most %.2g%% of %s are flagged on average"):format(
    plural(study.model.good, study.names and "known sample" or "known good sample"), 100 * held, kind)
  if wanted and (study.model.good + 1) * wanted < 1 - 1e-9 then
    return ("%s: too few for %g%%, which needs %d"):format(line, 100 * wanted, math.ceil(1 / wanted - 1e-9) - 1), false
  end
  if not study.names then return line, held <= 0.05 end
  -- Many scores near the threshold suggest that the new samples vary more than the known ones.
  local sound = held < 0.15 and (is_break or count(study.flagged) <= held * #study.data)
  local strangers = study.known and study.known.strangers or {}
  if #strangers == 0 then return line, sound end
  local caught = count(strangers, function(score) return score > study.cut end) / #strangers
  return ("%s, and about %.0f%% of strangers"):format(line, 100 * caught), sound and caught >= 0.7
end

--- Says how many samples were flagged, by which threshold, and how far that can be trusted.
---@param r Result
---@param study Study
---@param p table
function flags.say(r, study, p)
  local flagged, n, cut = count(study.flagged), #study.data, study.cut
  local held = study.model and study.model.false_alarms
  local said = {
    text = study.maps and ("%d of %s flagged"):format(flagged, plural(n, "picture"))
      or ("%d flagged as %s (%s)"):format(flagged, study.names and "strangers" or "outliers", percent(flagged / n)),
    metrics = { outliers = flagged, threshold = cut, false_alarms = held },
  }
  if not cut and study.names then
    said.text, said.detail = "strangers are not sought", "that needs two known samples of a name, or --threshold"
    said.trust = "doubtful"
  elseif not cut then
    said.detail = not (study.scores or study.model)
      and ("method %s gives no scores, so only blanks and faults are flagged"):format(p.method) or nil
  else
    local rule = tonumber(p.threshold) and "fixed" or study.screening and not study.rate and p.threshold
    local near, is_break = lab.auto.borderline(study.scores, cut)
    local sound, rate = is_break or flagged + near == 0, nil
    if held and has_drifted(study) then
      sound, held, said.metrics.false_alarms, said.metrics.drift = false, nil, nil, 1
      rate = ("no rate of false alarms holds: the input as a whole has drifted from the %s samples, "
        .. "as after a new lamp or lot, or nearly all of it is bad"):format(study.names and "known" or "good")
    elseif held then
      rate, sound = promise(study, is_break)
    elseif study.maps and study.model.defects.pictures == 1 and rule ~= "fixed" then
      rate, sound = "that is a guess, as one good picture holds no rate of false alarms", false
    end
    if study.known and study.known.data.chain.text == "face" and not held then
      sound = not said.metrics.drift -- A distance between faces needs no calibration.
    elseif study.known and not held and not said.metrics.drift and not p.threshold then
      sound, rate = false, "no rate of false alarms holds: the known pictures of each name are nearly the same"
    end
    said.detail = result.clauses(("threshold%s: score above %.3g"):format(rule and " " .. rule or "", cut), rate,
      not is_break and not (held and sound) and "the scores show no break: " .. (flagged + near == 0
        and "no sample stands apart from the rest" or near .. " lie within a tenth of the threshold"))
    said.trust = sound and not study.unclear and "clear" or "doubtful"
    if rule ~= "fixed" then
      r:chose("threshold", cut, study.rate and ("for %g%% false alarms"):format(100 * study.rate)
        or rule and "by the rule " .. rule or "with the model")
    end
  end
  r:say(said)
end

--- Counts the samples by their notes, without the names and places in those.
---@param r Result
---@param data Samples
function flags.say_notes(r, data)
  local kinds, counts, total, notes = {}, {}, #data.skipped, data:column("note") or {}
  for i = 1, #data do
    local kind = notes[i] and notes[i]:gsub(" of .*", ""):gsub(" a[st] .*", "")
    if kind then
      if not counts[kind] then kinds[#kinds + 1] = kind end
      counts[kind], total = (counts[kind] or 0) + 1, total + 1
    end
  end
  for i, kind in ipairs(kinds) do kinds[i] = ("%s (%d)"):format(kind, counts[kind]) end
  if #data.skipped > 0 then kinds[#kinds + 1] = ("unreadable (%d)"):format(#data.skipped) end
  r:say(total > 0 and { text = plural(total, "sample") .. " with a note", detail = table.concat(kinds, ", ") } or nil)
end

return flags
