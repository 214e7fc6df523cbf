--- The step that obeys --corrections.
local lab = require("lrrlab")
local input = require("lib.input")
local studies = require("lib.studies")

local corrections = {}

corrections.param = {
  name = "corrections", help = "a report's corrections.csv: checked rows are final, and the rest learn from them",
}

--- Corrects the results of a study that has been fitted, and keeps the model that repeats them.
---@param study Study
---@param p table
function corrections.obey(study, p)
  if not rawget(p, "corrections") then return end
  local learned = lab.model.learn(study.data, nil, { threshold = study.cut })
  local graph = study.affinity and { affinity = study.affinity, places = study.grouping.data.places }
  local corrected, data = learned:correct(study.data, p.corrections, graph)
  studies.update(study, data).corrected = corrected
end

--- Is `obey` for a model that was learned from other samples than the input.
---@param learned Model
---@param p table
---@return Model
function corrections.teach(learned, p)
  return rawget(p, "corrections") and learned:correct(p.input, p.corrections, (input.options(p))) or learned
end

--- Returns the inputs that have one of some verdicts, if there are any. An unchecked one has "".
---@param p table
---@param ... string
---@return Samples?
function corrections.having(p, ...)
  if not p.corrections then return nil end
  local options, wanted, rows = input.options(p), {}, {}
  options.channel = p.channel
  for _, verdict in ipairs({ ... }) do wanted[verdict] = true end
  local data = lab.samples.read(p.input, options)
  for i, verdict in ipairs(data:checked(p.corrections)) do rows[#rows + 1] = wanted[verdict] and i or nil end
  return rows[1] and data:take(rows)
end

--- Says how many samples were checked.
---@param r Result
---@param study Study
function corrections.say(r, study)
  local checked = studies.count(study.data:column("checked") or {})
  r:say(checked > 0 and {
    text = ("your corrections decide %s"):format(studies.plural(checked, "sample")), metrics = { checked = checked },
    detail = study.data.labels and "they count in the figures against labels too",
  } or nil)
end

return corrections
