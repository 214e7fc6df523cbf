--- Reads the columns that say where samples come from, and says what a batch explains.
local lab = require("lrrlab")
local input = require("lib.input")
local studies = require("lib.studies")

local percent = studies.percent

local batches = {}

batches.param = {
  name = "batch", help = "a column, variable or file of each sample's batch; by default columns such as batch or plate",
}

--- Returns the files that may have more columns: the input, and a file of labels.
local function sources(p)
  return { p.input, p.labels and p.labels ~= "none" and lab.dataset.is_label_file(p.labels) and p.labels or nil }
end

---@param data Samples
---@return string[]?
local function read(data, p, file, column)
  local options = input.options(p)
  return data:beside(file, column, file == p.input and not data.set,
    { var = options.var, samples = options.samples, header = options.header })
end

--- Returns each sample's split, from a column or else from its first folder, or "".
---@param data Samples
---@param p table
---@return string[]
function batches.splits(data, p)
  for _, file in ipairs(sources(p)) do
    local column = lab.dataset.beside(file).split
    if column then return read(data, p, file, column) end
  end
  return data.splits
end

--- Returns the columns of batches.
---@param data Samples
---@param p table
---@return { name: string, cells: string[] }[]
function batches.read(data, p)
  local found = {}
  local function add(name, cells) found[#found + 1] = cells and { name = name, cells = cells } end
  if p.batch and lab.dataset.is_label_file(p.batch) then
    local names = lab.dataset.beside(p.batch)
    local column = #names.all > 2 and names.batches[1] or nil
    add("the batch", (data.set or column) and read(data, p, p.batch, column) or read(data, p, p.input, p.batch))
    return found
  end
  for _, file in ipairs(sources(p)) do
    local names = lab.dataset.beside(file)
    for _, name in ipairs(p.batch and names.all or names.batches) do
      if name == (p.batch or name) then add("the column " .. name, read(data, p, file, name)) end
    end
  end
  if p.batch and not found[1] then
    lab.refuse(("--batch %s is no column or variable of the input or its labels, and no file"):format(p.batch))
  end
  return found
end

--- Guesses each sample's answer as the commonest among the others that have its clue. Returns the
--- share of right guesses, and the share of a blind guess's errors that this saves (Goodman and Kruskal 1954).
---@param clues (string|integer)[] "" where there is none
---@param answers (string|integer)[]
---@return number right, number saved
local function guess(clues, answers)
  local counts, totals, n, right, blind = {}, {}, 0, 0, 0
  for i, clue in ipairs(clues) do
    local answer = answers[i]
    if clue ~= "" and answer ~= "" then
      counts[clue] = counts[clue] or {}
      counts[clue][answer], totals[answer], n = (counts[clue][answer] or 0) + 1, (totals[answer] or 0) + 1, n + 1
      blind = math.max(blind, totals[answer])
    end
  end
  for _, own in pairs(counts) do
    local first, second = 0, 0
    for _, count in pairs(own) do first, second = math.max(first, count), math.max(second, math.min(first, count)) end
    right = right + (first - 1 > second and first or 0)
  end
  return right / math.max(n, 1), (right - blind) / math.max(n - blind, 1)
end

--- A batch must save this share of the errors to be spoken of.
local STRONG = 0.5

local function differ(a, b) return a and studies.count(a, function(item, i) return item ~= b[i] end) > 0 end

--- Says so if a batch goes with the groups, and no less than the labels do.
---@param r Result
---@param study Study
---@param p table
function batches.say_groups(r, study, p)
  local groups, labels = {}, study.data.labels
  local function bond(cells) return math.max(select(2, guess(groups, cells)), select(2, guess(cells, groups))) end
  for _, batch in ipairs(batches.read(study.data, p)) do
    for i, group in ipairs(study.groups) do groups[i] = group > 0 and group or "" end
    local own, content = bond(batch.cells), differ(labels, batch.cells) and bond(labels)
    if own > STRONG and own >= (content or 0) then
      r:say{
        text = ("%s explains the groups%s"):format(batch.name, not content and ""
          or own > content and " better than the labels do" or " as well as the labels do"),
        detail = ("a sample's group tells its batch for %s; the groups may show a batch effect, not content")
          :format(percent((guess(groups, batch.cells)))),
        trust = "doubtful", metrics = { batch_effect = 1 },
      }
    else
      r:note(p.batch and batch.name .. " does not explain the groups" or nil)
    end
  end
end

--- Says so if a batch tells the labels as well as the content does, or if neighbours share it more than a label.
---@param r Result
---@param audit Audit
---@param p table
function batches.say_labels(r, audit, p)
  local labels = audit.labels
  local function shared(cells)
    local clues = {}
    for i, near in ipairs(audit.review.nearest) do clues[i] = cells[near] or "" end
    return guess(clues, cells)
  end
  for _, batch in ipairs(batches.read(audit.data, p)) do
    local right, saved = guess(batch.cells, labels or batch.cells)
    local tells = audit.agreement and differ(labels, batch.cells) and saved > STRONG and right >= audit.agreement - 0.02
    local near, own = shared(batch.cells)
    local gathers = own > STRONG and own > (differ(labels, batch.cells) and select(2, shared(labels)) or 0)
    r:say(tells and {
      text = ("%s explains the labels %s the content does"):format(
        batch.name, right > audit.agreement and "better than" or "as well as"),
      detail = ("it tells %s of them, and the content %s; a model may learn the batch instead"):format(
        percent(right), percent(audit.agreement)),
      trust = "doubtful", metrics = { batch_effect = 1 },
    } or gathers and {
      text = ("%s explains which samples are alike%s"):format(
        batch.name, labels and " better than the labels do" or ""),
      detail = ("the nearest sample tells the batch for %s"):format(percent(near)),
      trust = "doubtful", metrics = { batch_effect = 1 },
    } or nil)
    r:note(p.batch and not (tells or gathers) and batch.name .. " explains neither labels nor likeness" or nil)
  end
end

return batches
