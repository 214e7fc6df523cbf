--- Judges an input against samples that are known to be good.
local lab = require("lrrlab")
local input = require("lib.input")
local model = require("lib.model")
local report = require("lib.report")

local good = {}

good.params = {
  { name = "good", help = "known good samples to judge by, in any form that the input may have" },
  model.false_alarms_param,
}

--- Reads p.good with the settings that p has for its input.
---@param p table
---@return Samples
function good.read(p) return input.read_examples(p, "good", { sketch = true }) end

--- Warns of the good samples that would be flagged among themselves, if they raise the threshold.
---@param study Study
---@param cut number
local function warn_of_odd_samples(study, cut)
  local odd, names = {}, study.data.names
  for i, score in ipairs(study.scores) do
    if study.flagged[i] and score >= 0.9 * cut and study.data.blanks[i] == "" then odd[#odd + 1] = names[i] end
  end
  if #odd > 0 then
    lab.warn(("the threshold is raised by %s unlike the rest, such as %s: if that is bad, take it out of --good")
      :format(report.plural(#odd, "good sample"), odd[1]))
  end
end

--- Makes a recipe's result: p.input, judged by the model of a study of good samples.
---@param study Study as screening.calibrate left it
---@param p table
---@return table
function good.judge(study, p)
  local score = tonumber(p.threshold)
  if not score and p.threshold ~= "auto" then
    lab.refuse("with --good, --threshold takes no rule: give a score, or --false-alarms")
  end
  local rate = p.false_alarms or not score and 0.01 or nil
  local learned = model.with_threshold(lab.model.learn(study.data), score, rate)
  if rate then warn_of_odd_samples(study, learned.threshold) end
  local result = model.summarize(learned, learned:apply(p.input, (input.options(p))), p, nil, rate)
  table.insert(result.summary, 1, "good: " .. study.data.summary[1])
  result.model = p.save_model and learned or nil
  return result
end

return good
