--- Reads the inputs of a comparison, and draws random subsets of their classes.
local lab = require("lrrlab")
local comparison = require("lib.comparison")
local input = require("lib.input")
local steps = require("lib.steps")

local trials = {}

local DEFAULT_TRIALS = 10

trials.params = {
  { name = "classes", help = "compare on random subsets of this many classes: 5, or several sizes as 2,5,10" },
  {
    name = "trials", type = "integer", min = 1, max = 1e4,
    help = ("subsets of each size, with --classes; %d if unset"):format(DEFAULT_TRIALS),
  },
}

---@class LabelledSet
---@field name string
---@field data Samples
---@field truth Truth
---@field trials Trial[]
---@field studies table<boolean, Study> the prepared samples, by whether a method compares distances

---@class Trial
---@field set LabelledSet
---@field truth Truth
---@field number integer from 1, among the trials of its size
---@field places integer[]? its samples; nil for all
---@field chosen string? its classes, if not all

--- Returns the numbers in --classes.
---@return integer[]
local function subset_sizes(p)
  if p.trials and not p.classes then lab.refuse("--trials draws subsets of classes: give their size as --classes") end
  local sizes, seen = {}, {}
  for word in (p.classes or ""):gmatch("[^,%s]+") do
    local size = word:match("^%d+$") and tonumber(word) or 0
    if size < 2 then lab.refuse(("--classes takes whole numbers from 2, such as 2,5,10, not %q"):format(word)) end
    if not seen[size] then sizes[#sizes + 1], seen[size] = size, true end
  end
  return sizes
end

--- Returns `count` of a list's items, drawn at random, as keys.
local function draw(items, count)
  local drawn, left = {}, #items
  for _, item in ipairs(items) do
    if math.random(left) <= count then drawn[item], count = true, count - 1 end
    left = left - 1
  end
  return drawn
end

--- Draws one subset. Outliers and unlabelled samples are drawn too, and keep their share.
---@param set LabelledSet
---@param size integer
---@return Trial
local function draw_trial(set, size)
  local labels, classes, seen, others = set.truth.labels, {}, {}, {}
  for i, label in ipairs(labels) do
    if label == "" or label == set.truth.outlier_label then
      others[#others + 1] = i
    elseif not seen[label] then
      classes[#classes + 1], seen[label] = label, true
    end
  end
  local chosen, names, members = draw(classes, size), {}, 0
  for _, class in ipairs(classes) do names[#names + 1] = chosen[class] and class or nil end
  for _, label in ipairs(labels) do members = members + (chosen[label] and 1 or 0) end
  local kept, places = draw(others, math.ceil(#others * members / (#labels - #others))), {}
  for i, label in ipairs(labels) do places[#places + 1] = (chosen[label] or kept[i]) and i or nil end
  local truth = comparison.truth(set.data:subset(places), set.truth.outlier_label, true)
  return { set = set, truth = truth, places = places, chosen = table.concat(names, ", ") }
end

--- Adds subsets of one size to a set's trials. They all differ, so there may be fewer than wanted.
---@param set LabelledSet
---@param size integer
---@param wanted integer
local function add_trials(set, size, wanted)
  local classes, possible = set.truth.classes, 1
  if size > classes then lab.refuse(("%s has %d classes: lower --classes"):format(set.name, classes)) end
  for i = 1, size do possible = possible * (classes - size + i) / i end
  -- The subsets depend on no other input or size.
  math.randomseed(lab.seed())
  local seen = {}
  for number = 1, math.min(wanted, possible) do
    local trial
    repeat trial = draw_trial(set, size) until not seen[trial.chosen]
    trial.number, seen[trial.chosen], set.trials[#set.trials + 1] = number, true, trial
  end
end

--- Names each input by its file or folder, unless two would share a name.
---@param paths string[]
---@return string[]
local function input_names(paths)
  local names, seen = {}, {}
  for i, path in ipairs(paths) do
    names[i] = path:match("([^/\\]+)[/\\]*$") or path
    if seen[names[i]] then return paths end
    seen[names[i]] = true
  end
  return names
end

--- Reads every input by the same parameters, and draws its trials.
---@param p table
---@return LabelledSet[]
function trials.read(p)
  local paths, sizes, sets, has_outliers = { p.input, unpack(p.more_inputs or {}) }, subset_sizes(p), {}, false
  for i, name in ipairs(input_names(paths)) do
    local own = {}
    for key, value in pairs(p) do own[key] = value end
    own.input = paths[i]
    local data = input.read(own)
    local set = { name = name, data = data, trials = {}, studies = {} }
    set.truth = comparison.truth(data, p.outlier_label, i < #paths or has_outliers, #paths > 1 and name or nil)
    for _, size in ipairs(sizes) do add_trials(set, size, p.trials or DEFAULT_TRIALS) end
    if #sizes == 0 then set.trials[1] = { set = set, truth = set.truth, number = 1 } end
    for _, trial in ipairs(set.trials) do
      local samples = #trial.truth.labels
      if p.k and p.k > samples then lab.refuse(("--k must be at most the %d samples"):format(samples)) end
    end
    sets[i], has_outliers = set, has_outliers or set.truth.outliers ~= nil
  end
  return sets
end

--- Returns a trial's samples, normalised as the cluster recipe would for the method.
---@param trial Trial
---@param method Candidate
---@param p table
---@return { X: Matrix, normalize: string }
function trials.prepare(trial, method, p)
  local studies, kind = trial.set.studies, method.distances or false
  studies[kind] = studies[kind]
    or steps.prepare(trial.set.data, { normalize = p.normalize, method = not method.parts and method.text or nil })
  local data = studies[kind].data
  return { X = (trial.places and data:subset(trial.places) or data).X, normalize = studies[kind].normalize }
end

return trials
