--- The sections of a study's report, and its exported pictures.
local lab = require("lrrlab")
local studies = require("lib.studies")

local report = {}

report.export_params = {
  { name = "export", default = false, help = "copy the pictures into a folder per group, under export/" },
  { name = "link", default = false, help = "export links to the pictures instead of copies" },
}

report.params = {
  report.export_params,
  { name = "shape", help = "show a matrix's samples as pictures: 48x42 (height x width), or 48x42F in MATLAB's order" },
}

local plural = studies.plural

--- Refuses --export and --link unless the input is pictures.
---@param has_pictures boolean
---@param p table
function report.check_export(has_pictures, p)
  if (p.export or p.link) and not has_pictures then
    lab.refuse(("a matrix has no files to %s: leave it out"):format(p.link and "--link" or "--export"))
  end
end

--- Returns the shape that --shape gives a column of some length, if any.
---@param p table
---@param length integer
---@return table?
function report.shape(p, length)
  if not rawget(p, "shape") then return nil end
  local height, width, order = p.shape:lower():gsub("×", "x"):match("^(%d+)%s*x%s*(%d+)(f?)$")
  local area = height and tonumber(height) * tonumber(width) or 0
  if length ~= area and length ~= 3 * area then
    lab.refuse(("--shape %s is no height x width of %d features"):format(p.shape, length))
  end
  return { tonumber(height), tonumber(width), by_column = order == "f" }
end

--- Checks report.params before any work is done, and returns the shape of a
--- column as a picture, if it is one.
---@param data Samples
---@param p table
---@return table? shape
function report.prepare(data, p)
  report.check_export(data.set ~= nil, p)
  return report.shape(p, data.X.rows) or data.shape
end

--- Returns the distinct labels in order of appearance, and how often each occurs.
local function tally(labels)
  local names, counts = {}, {}
  for _, label in ipairs(labels) do
    if label ~= "" then
      if not counts[label] then names[#names + 1] = label end
      counts[label] = (counts[label] or 0) + 1
    end
  end
  return names, counts
end

---@param data Samples
---@param fitted Samples? those that were fitted, which may be fewer
local function input_section(data, fitted)
  local lines = { ("Read %s."):format(plural(#data, data.objects and "object" or data.set and "picture" or "sample")) }
  if fitted then
    local steps = fitted.chain.text
    lines[2] = ("Each has %s%s"):format(plural(fitted.X.rows, "feature"), steps ~= "" and ": " .. steps or ".")
    lines[3] = fitted.drawn_from and ("The fit is of %d, drawn at random."):format(#fitted)
  end
  local names, counts = tally(data.labels or {})
  if #names > 0 then
    local shown = {}
    for i = 1, math.min(#names, 12) do shown[i] = ("%s (%d)"):format(names[i], counts[names[i]]) end
    if #names > #shown then shown[#shown + 1] = ("and %d more"):format(#names - #shown) end
    lines[#lines + 1] = ("%s, used only for scoring: %s."):format(plural(#names, "label"), table.concat(shown, ", "))
  end
  return lab.report.text("Input", table.concat(lines, "\n"))
end

--- The option `commands` of lab.report.samples: how to repeat a run with a threshold, or with corrections.
---@param study Study
---@return table
local function commands(study, p)
  -- A method that suits groups may not suit outliers or names.
  local own = { "threshold", "sample", "corrections" }
  local other = { "threshold", "sample", "corrections", "method", "lambda", "normalize" }
  local saved = rawget(p, "model")
  local objects = study.data.objects == "faces" and not rawget(p, "objects") and { "--objects", "faces" } or nil
  local screens = study.maps and saved and "defects" or (study.groups or study.names or saved) and "outliers" or nil
  return {
    -- The scores of a model that repeats a method's flags are on another scale.
    threshold = (not study.fitted or study.cut == study.fitted_cut) and { without = { "false-alarms" } } or nil,
    corrections = {},
    level = study.level_table and {},
    good = { recipe = screens, with = screens and objects, without = screens and other or own },
    known = study.known and { without = { "threshold", "known-labels", "corrections" } }
      or not study.maps and { recipe = "recognize", with = objects, without = other } or nil,
  }
end

---@param cut number
local function maps(cut)
  return {
    { name = "map", folder = "maps" }, { name = "mask", folder = "maps", kind = "mask", white = 2 * math.max(cut, 1) },
  }
end

---@param study Study
local function samples_section(study, p)
  local text, kind = {}, study.names and "names" or study.groups and "groups"
  local function say(sentence) text[#text + 1] = sentence or nil end
  say(kind and ("The least sure %s come first, and in each its least sure samples."):format(kind))
  say(study.groups and study.data.labels and "An outline marks a label that is not the group's most common.")
  say(study.maps and "All maps share one scale: yellow is twice the threshold."
    or study.names and "A high score marks a stranger."
    or study.scores and ("A score is how much of a sample the %s cannot explain."):format(
      study.model and "model" or "others"))
  say("Click a sample to see it large, with its results.")
  say(study.flagged and study.fitted and study.cut ~= study.fitted_cut
    and "These scores are on the model's scale: to keep a threshold, add --save-model and give it to lrrlab apply.")
  return lab.report.samples(study.maps and "Defects" or "Samples", study.data, {
    text = table.concat(text, " "), commands = commands(study, p), outlier_label = p.outlier_label,
    levels = study.level_table,
    -- The rule support tests each error against its own sample's length, which no score repeats.
    threshold = study.cut and p.threshold ~= "support" and study.cut or nil, maps = study.maps and maps(study.cut),
    errors = study.errors or study.screening or study.grouping, known = study.known and study.known.data,
    shape = report.shape(p, study.X and study.X.rows or study.model.features),
  })
end

---@param study Study
local function structure_section(study)
  local levels, grouped, evidence = study.levels, study.grouped, {}
  for i, level in ipairs(levels.all) do evidence[i] = level.evidence end
  local figures, captions = {}, {}
  if study.affinity then
    figures[1] = lab.plot.affinity(study.affinity, grouped:column("cluster"),
      { title = "Affinity, sorted by group", rank = grouped:column("confidence") })
    captions[1] = "The weights between samples. Clear groups are blocks on the diagonal, with little between them."
  end
  if #evidence > 1 then
    figures[#figures + 1] = lab.plot.line({ y = evidence, style = "both" }, {
      title = "Levels", xlabel = "level, from coarse to fine", ylabel = "evidence", height = 340,
      marks = { { x = levels.level, label = "k = " .. levels.k } },
    })
    captions[#figures] = "Each point is a level of levels.csv. One high peak leaves little doubt of the right one."
  end
  return #figures > 0 and lab.report.figure("Structure", figures, { captions = captions })
end

---@param roc table as from lab.metrics.roc
local function roc_figure(roc)
  local chance = { x = { 0, 1 }, y = { 0, 1 }, style = "dashed", color = 0 }
  return lab.plot.line({ chance, { x = roc.fpr, y = roc.tpr, color = 1 } }, {
    title = ("ROC, area %.4f"):format(roc.auc),
    xlabel = "others flagged", ylabel = "known outliers flagged", height = 340,
  })
end

--- Orders the groups so that those matched to the labels lie on the diagonal.
local function confusion_figure(labels, groups)
  local unlabelled = {}
  for i, label in ipairs(labels) do unlabelled[i] = label == "" end
  local confusion = lab.metrics.confusion(labels, groups, { exclude = unlabelled })
  local order, placed, rows, xnames, ynames = {}, {}, {}, {}, {}
  for _, matched in ipairs({ true, false }) do
    for i, j in ipairs(confusion.match) do
      if (j > 0) == matched then rows[#rows + 1], ynames[#rows + 1] = confusion.counts[i], confusion.classes[i] end
      if j > 0 and matched then order[#order + 1], placed[j] = j, true end
    end
  end
  for j in ipairs(confusion.groups) do
    if not placed[j] then order[#order + 1] = j end
  end
  for column, j in ipairs(order) do xnames[column] = confusion.groups[j] == 0 and "aside" or confusion.groups[j] end
  -- The colours follow the matched counts, which may be far below the count set aside.
  local fullest = 1
  for i, counts in ipairs(rows) do
    rows[i] = {}
    for column, j in ipairs(order) do rows[i][column] = counts[j] end
    fullest = math.max(fullest, confusion.groups[order[i]] ~= 0 and rows[i][i] or 0)
  end
  local function room(cells) return math.max(340, math.min(780, 130 + 13 * cells)) end
  return lab.plot.heatmap(lab.matrix.new(rows), {
    title = "Labels against groups", xlabel = "group", ylabel = "label",
    xnames = xnames, ynames = ynames, min = 0, max = fullest, width = room(#order) + 60, height = room(#rows),
  })
end

---@param study Study
local function label_figures(study, evaluation)
  local figures = { evaluation.roc and roc_figure(evaluation.roc) }
  local classes = (evaluation.classes or 0) + (evaluation.known and 1 or 0)
  if classes > 1 and classes <= 300 and study.groups then
    figures[#figures + 1] = confusion_figure(study.data.labels, study.groups)
  end
  return figures
end

---@param study Study
local function convergence_section(study)
  local series, lines = {}, {}
  local function describe(name, pass)
    local fit = pass and pass.fit
    if not fit or #fit.history == 0 then return end
    series[#series + 1] = { y = fit.history, name = name, style = #fit.history <= 60 and "both" or "line" }
    lines[#lines + 1] = ("The fit for %s %s after %s, with a gap of %.1e."):format(
      name, fit.converged and "converged" or "had NOT converged", plural(fit.iterations, "iteration"), fit.gap)
  end
  describe("outliers", study.screening)
  if study.grouping ~= study.screening then describe("groups", study.grouping) end
  local figure = lab.plot.line(series, { xlabel = "iteration", ylabel = "gap", ylog = true, height = 220 })
  return #series > 0 and lab.report.figure("Convergence", figure, { text = table.concat(lines, "\n") })
end

--- Returns a folder for each sample: that of its group or name, or of the flagged.
---@param study Study
---@param k integer? the number of groups
---@return string[]
local function folders_of(study, k)
  local folders, aside = {}, study.names and "strangers" or "outliers"
  local names, taken = study.names or study.data:column("group_name") or {}, {}
  for _, name in pairs(study.names and study.model.names or names) do taken[name] = true end
  while taken[aside] do aside = "_" .. aside end
  for i = 1, #study.data do
    local group = study.groups and study.groups[i]
    folders[i] = study.flagged and study.flagged[i] and aside or names[i]
      or group and (group > 0 and ("group-%0" .. #tostring(k) .. "d"):format(group) or "ungrouped") or "kept"
  end
  return folders
end

--- Adds a study's sections to a result, and exports the pictures if p asks for that.
---@param r Result
---@param study Study
---@param evaluation table as from lab.metrics.evaluate
---@param p table
function report.add(r, study, evaluation, p)
  local figures = label_figures(study, evaluation)
  r:show(samples_section(study, p))
  r:show(study.levels and structure_section(study))
  r:show(#figures > 0 and lab.report.figure("Labels", figures))
  r:show(convergence_section(study))
  r:show(input_section(study.data, study.fitted or study.X and study.data))
  if p.export or p.link then
    local options = { mode = p.link and "link" or "copy", whole = study.data.objects == "faces" }
    local files = lab.export(study.data, folders_of(study, r.metrics.k), options)
    files:write("export/files.csv")
    r:note(plural(#files, "picture") .. (p.link and " linked" or " copied") .. " into export/")
  end
end

return report
