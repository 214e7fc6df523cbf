--- Reads a recipe's input, pictures or a matrix, as a table of samples.
local lab = require("lrrlab")

local input = {}

input.help = "a folder, pattern or CSV list of pictures, a video, or a matrix (.csv, .npy, .npz, .mat)"

input.object_params = {
  { name = "objects", help = "make each object a sample: faces, blobs, a folder of label pictures, or a boxes.csv" },
  { name = "join", help = "join separate files of channels: the part of a name that differs, as _d?, or columns" },
}

input.labels_param = {
  name = "labels", help = "a variable, column or file of labels, or none; they only score the result",
}
input.strict_param = { name = "strict", default = false, help = "fail on an unreadable picture instead of skipping it" }

input.reading_params = {
  input.labels_param,
  { name = "var", help = "the matrix in a .mat or .npz file, as obj.X" },
  { name = "samples", choices = { "rows", "columns" }, help = "where a .mat or .npy matrix has its samples" },
  { name = "header", choices = { "yes", "no" }, help = "whether a table's first row holds headings" },
  { name = "drop", help = "a table's columns to leave out: names or numbers, separated by commas" },
  { name = "keep", help = "a table's columns to use as features, whatever they look like" },
  {
    name = "row-order", choices = { "natural", "sorted", "pathlib" },
    help = "of embeddings without names: 2.png before 10.png, or as Python sorts strings or Paths",
  },
  input.strict_param, input.object_params[1], input.object_params[2],
}

input.params = {
  {
    name = "features",
    help = "steps from picture to column, as \"pixels:size=32 + hog\"; by default pixels, and auto for groups or names",
  },
  { name = "size", type = "integer", min = 1, help = "side to which pictures are resized" },
  { name = "channel", type = "integer", min = 1, help = "read only this channel of every picture" },
  input.reading_params,
}

local function refuse_unused(p, names, kind)
  for _, name in ipairs(names) do
    if p[name] then lab.refuse(("--%s does not apply to %s: leave it out"):format(name, kind)) end
  end
end

local MATRIX_FILES = { csv = true, tsv = true, npy = true, npz = true, mat = true }

--- Returns the options that read the input, and the chain for its features.
--- A chain that starts with a matrix file names the pictures' embeddings.
---@param p table
---@return table options, string? chain
function input.options(p)
  local options = {}
  for _, spec in ipairs(input.reading_params) do
    local name = spec.name:gsub("-", "_")
    options[name] = rawget(p, name)
  end
  if p.objects == "faces" and not rawget(p, "model") and (p.features or "auto") == "auto" then p.features = "face" end
  if p.features == "auto" then return options, nil end -- The grouping step starts from the default.
  local file, extension, rest = (p.features or ""):match("^%s*([^|]*%.(%a+))%s*|?(.*)$")
  if not (file and MATRIX_FILES[extension:lower()]) then return options, p.features end
  if lab.dataset.is_matrix(p.input) then
    lab.refuse(("--features %s needs pictures as the input: give them, or give that file as the input"):format(file))
  end
  options.embeddings = file
  return options, rest ~= "" and rest or nil
end

--- Reads p.input as input.params say, and extracts its features. If the recipe
--- has --sample, it keeps only that many samples, and the checked ones.
---@param p table
---@param more table? options of lab.samples.read that replace those of p
---@return Samples
function input.read(p, more)
  local wanted, options, chain = rawget(p, "sample"), input.options(p)
  if options.embeddings or lab.dataset.is_matrix(p.input) then
    refuse_unused(p, { "size", "channel", not options.embeddings and "objects" or nil }, "a matrix")
    refuse_unused(p, { "join" }, "a matrix")
  else
    refuse_unused(p, { "var", "samples", "header", "drop", "keep" }, "pictures")
  end
  options.channel = p.channel
  -- A column of batches may hold numbers, but is no feature.
  if rawget(p, "batch") and lab.dataset.is_matrix(p.input) and p.input:lower():find("%.[ct]sv$")
    and not lab.dataset.is_label_file(p.batch) then
    options.drop = p.drop and p.drop .. "," .. p.batch or p.batch
  end
  options.standardized = (chain or ""):find("^%s*standardize") ~= nil
  for name, value in pairs(more or {}) do options[name] = value end
  local data = lab.samples.read(p.input, options)
  local checked = not options.only and rawget(p, "corrections") and data:checked(p.corrections) or {}
  if wanted and wanted < data.total then
    local taken = {}
    for i = 1, data.total do taken[i] = (checked[i] or "") ~= "" end
    for _, i in ipairs(lab.model.choose(data.total, wanted)) do taken[i] = true end
    data = data:take(taken)
  end
  return data:extract(chain, { size = p.size })
end

--- Reads the samples that --good or --known names, with the settings of the input.
--- Of a corrections.csv, those are the samples that it calls good, or those that it names.
---@param p table
---@param flag "good"|"known"
---@param more table? as for input.read
---@return Samples
function input.read_examples(p, flag, more)
  local own, options, chain = { input = p[flag] }, input.options(p)
  local is_matrix, reading = lab.dataset.is_matrix(p[flag]), { only = flag }
  for name, value in pairs(p) do own[name] = own[name] or value end
  for name, value in pairs(more or {}) do reading[name] = value end
  if flag == "known" then
    -- A file of the input's labels must not teach, even if it has as many rows.
    reading.labels = p.known_labels
    if p.labels and (p.labels == "none" or lab.dataset.is_label_file(p.labels)) then own.labels = nil end
  end
  if options.embeddings and not is_matrix and p[flag]:lower():find("%.[ct]sv$") then
    -- Only the input's pictures have embeddings, so a list must choose among those.
    own.input, reading.among = p.input, p[flag]
    return input.read(own, reading)
  end
  if is_matrix ~= (options.embeddings ~= nil or lab.dataset.is_matrix(p.input)) then
    -- An empty list passes for a matrix. Reading it says that it is empty.
    local extension = p[flag]:lower():match("^[^\n]*%.(%a+)$")
    if extension == "csv" or extension == "tsv" or extension == "txt" then lab.dataset.table(p[flag]) end
    lab.refuse(("--%s must be %s"):format(flag,
      options.embeddings and ("a file of the %s pictures' embeddings"):format(flag)
      or is_matrix and ("pictures, as the input is, but %s is a matrix or a table of numbers"):format(p[flag])
      or "a matrix, as the input is"))
  end
  own.features = chain
  if not is_matrix then
    own.labels = flag == "good" and "none" or nil
    return input.read(own, reading)
  end
  -- --labels may name a column that these samples have too, and that is then no feature.
  local found, data = pcall(input.read, own, reading)
  own.labels = nil
  return found and data or input.read(own, reading)
end

--- Makes results.csv: a row per input, unreadable ones included.
---@param data Samples
---@param found table<string, table> lists with an item per sample, by column name
---@return Table
function input.table(data, found) return data:with(found):results() end

return input
