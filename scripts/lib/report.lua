--- The report and the exported pictures of faces, outliers, cluster and apply.
local lab = require("lrrlab")

local report = {}

report.export_params = {
  { name = "export", default = false, help = "copy the pictures into a folder per group, under export/" },
  { name = "link", default = false, help = "export links to the pictures instead of copies" },
}

report.params = {
  report.export_params,
  { name = "shape", help = "show a matrix's samples as pictures: 48x42 (height x width), or 48x42F in MATLAB's order" },
}

---@param count integer
---@param noun string
---@return string
local function plural(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end
report.plural = plural

--- Refuses report.export_params unless the input is pictures.
---@param has_pictures boolean
---@param p table
function report.check_export(has_pictures, p)
  if (p.export or p.link) and not has_pictures then
    lab.refuse(("a matrix has no files to %s: leave it out"):format(p.link and "--link" or "--export"))
  end
end

--- Checks report.params before any work is done, and returns the shape of a
--- column as a picture, if it is one.
---@param data Samples
---@param p table
---@return table? shape
function report.prepare(data, p)
  report.check_export(data.set ~= nil, p)
  if not p.shape then return data.shape end
  local height, width, order = p.shape:lower():gsub("×", "x"):match("^(%d+)%s*x%s*(%d+)(f?)$")
  local area = height and tonumber(height) * tonumber(width) or 0
  if data.X.rows ~= area and data.X.rows ~= 3 * area then
    lab.refuse(("--shape %s is no height x width of %d features"):format(p.shape, data.X.rows))
  end
  return { tonumber(height), tonumber(width), by_column = order == "f" }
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
local function input_sections(data, fitted, add)
  local lines = { ("Read %s."):format(plural(#data, data.set and "picture" or "sample")) }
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
  add(lab.report.text("Input", table.concat(lines, "\n")))
  if #data.skipped > 0 then
    local rows = {}
    for i, skipped in ipairs(data.skipped) do rows[i] = { skipped.name, skipped.cause } end
    add(lab.report.table("Input", lab.table({ "skipped", "cause" }, rows)))
  end
end

--- Lists the samples of each group.
---@return integer[][]
local function members_of(groups)
  local members = {}
  for i, group in ipairs(groups) do
    if group > 0 then
      local own = members[group] or {}
      members[group], own[#own + 1] = own, i
    end
  end
  return members
end

--- Names each group by its most common label, and marks the members with another.
local function compare_with_labels(labels, members)
  local remarks, marked = {}, {}
  for group, own in pairs(members) do
    local own_labels = {}
    for j, i in ipairs(own) do own_labels[j] = labels[i] end
    local names, counts = tally(own_labels)
    local best, others = names[1], 0
    for _, name in ipairs(names) do
      if counts[name] > counts[best] then best = name end
    end
    for _, i in ipairs(own) do
      if labels[i] ~= "" and labels[i] ~= best then marked[i], others = true, others + 1 end
    end
    remarks[group] = best and "label " .. best .. (others > 0 and (", and %d with another"):format(others) or "")
  end
  return remarks, marked
end

--- A typical sample is surely in its group, and like the rest of it: its
--- confidence times its mean squared cosine to up to 64 members. A low score
--- would not do, since at a large λ an odd sample explains itself.
---@param study Study
local function typicality(study, members)
  if not study.X then return study.confidence end
  local typical = {}
  for i in ipairs(study.groups) do typical[i] = 0 end
  for _, own in pairs(members) do
    local X, some = study.X:columns(own), {}
    for j = 1, #own, math.ceil(#own / 64) do some[#some + 1] = j end
    local lengths, others = X:norm("columns") + 1e-300, X:columns(some)
    local cosines = (others / (others:norm("columns") + 1e-300)):t() * X / lengths
    for j, likeness in ipairs(cosines:times(cosines):mean("columns"):list()) do
      typical[own[j]] = likeness * study.confidence[own[j]]
    end
  end
  return typical
end

---@param study Study
local function galleries(study)
  local data, members = study.data, members_of(study.groups)
  local pictures, rank = data.set and data or study.shape and data.X, typicality(study, members)
  for i in ipairs(study.groups) do rank[i] = rank[i] or 0 end
  local options = {
    groups = study.groups, rank = rank,
    names = data.names, notes = study.confidence, shape = study.shape,
  }
  options.text = "Each group starts with its most typical members and ends with its most doubtful. "
    .. (pictures and "Point at a picture for its name and" or "After each name is") .. " its confidence, from 0 to 1."
  if data.labels then
    options.remarks, options.marked = compare_with_labels(data.labels, members)
    options.text = options.text .. " An outline marks a label that is not the group's most common."
  end
  return lab.report.gallery("Groups", pictures, options)
end

---@param study Study
local function ranking(study, known)
  local data, pass, shape = study.data, study.screening or study.grouping, study.shape
  local options = {
    threshold = study.cut, flagged = study.flagged, notes = data:column("note"), known = known,
    names = data.names, labels = data.labels, pictures = data.set and data or shape and data.X, shape = shape,
    text = ("A score is how much of a sample the %s cannot explain. "):format(pass and "others" or "model")
      .. (study.flagged
      and "Drag the threshold to see what changes."
      or "This recipe flags none: the faces recipe sets odd samples aside."),
  }
  if pass and pass.fit.has_error and (shape or not data.set) then
    options.X, options.E, options.columns = pass.data.X, pass.fit:E(), pass.data.places
    if shape then options.text = options.text .. " Beside each picture are its reconstruction and its error." end
  end
  return lab.report.ranking(study.flagged and "Outliers" or "Scores", study.scores, options)
end

---@param study Study
local function structure_section(study)
  local spectral, fitted = study.spectral, study.grouping.data
  local groups, rank = fitted:column("cluster"), fitted:column("confidence")
  local evidence, reach = {}, math.max(16, 2 * spectral.k)
  for i, best in ipairs(spectral.candidates) do
    evidence[i], reach = ("%d (%.2f)"):format(best.k, best.evidence), math.max(reach, best.k + 2)
  end
  local spectrum = lab.plot.line({ y = { unpack(spectral.spectrum, 1, reach) }, style = "both" }, {
    title = "Spectrum", xlabel = "rank", ylabel = "eigenvalue of the Laplacian", height = 340,
    marks = { { x = spectral.k + 0.5, label = "k = " .. spectral.k } },
  })
  local affinity = lab.plot.affinity(study.affinity, groups, { title = "Affinity, sorted by group", rank = rank })
  return lab.report.figure("Structure", { affinity, spectrum }, { captions = {
    "The weights between samples. Clear groups are dark blocks on the diagonal, with little between them.",
    "Each clear group adds an eigenvalue near zero, so a jump follows the right number. The best are k = "
      .. table.concat(evidence, ", ") .. ", with evidence from 0 to 1."
      .. (spectral.chance > 0 and (" Chance gives up to %.2f."):format(spectral.chance) or ""),
  } })
end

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

--- Copies or links the pictures into a folder per group, and returns a line that says so.
---@param study Study
---@param k integer? the number of groups
---@param link boolean
local function export(study, k, link)
  local folders, numbered = {}, k and ("group-%%0%dd"):format(#tostring(k))
  for i = 1, #study.data do
    if study.flagged and study.flagged[i] then
      folders[i] = "outliers"
    elseif study.groups then
      folders[i] = study.groups[i] > 0 and numbered:format(study.groups[i]) or "ungrouped"
    else
      folders[i] = "kept"
    end
  end
  local files = lab.export(study.data, folders, { mode = link and "link" or "copy" })
  files:write("export/files.csv")
  return plural(#files, "picture") .. (link and " linked" or " copied") .. " into export/"
end

--- Adds a study's sections to a recipe's result, and exports the pictures if p asks for that.
---@param result table
---@param study Study
---@param evaluation table as from lab.metrics.evaluate
---@param p table
---@param fitted Study? the study that holds the fits, if that is another
function report.add(result, study, evaluation, p, fitted)
  local sections = {}
  local function add(section) sections[#sections + 1] = section or nil end
  fitted = fitted or study
  input_sections(study.data, fitted.X and fitted.data, add)
  if study.groups then add(galleries(study)) end
  if study.scores then add(ranking(study, evaluation.roc and evaluation.known)) end
  if fitted.spectral then add(structure_section(fitted)) end
  local figures = label_figures(study, evaluation)
  if #figures > 0 then add(lab.report.figure("Labels", figures)) end
  add(convergence_section(fitted))
  result.sections = sections
  if p.export or p.link then table.insert(result.summary, export(study, result.metrics.k, p.link)) end
end

return report
