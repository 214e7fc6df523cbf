--- Scores, describes and draws segmented feature tracks, for the motion recipe.
local lab = require("lrrlab")

local tracks = {}

---@class Segmented
---@field name string? the sequence's name, in a folder
---@field tracks { X: Matrix, names: string[], labels: string[]?, notes: string[] }
---@field clip Clip
---@field k integer
---@field second_k integer? another number of motions that is nearly as likely as the estimate
---@field groups integer[] one for every track
---@field scores number[]? one for every complete track
---@field confidence number[] one for every complete track
---@field lambda number?
---@field affinity string
---@field rank integer the number of rows that were fitted
---@field unclear boolean whether one motion explains the tracks as well
---@field tried integer the number of fits
---@field unconverged integer how many of them did not converge

--- Returns the percentage of labelled tracks in the wrong group, or nil.
---@param found Segmented
local function error_of(found)
  local labels = found.tracks.labels
  local accuracy = labels and lab.metrics.evaluate(labels, { groups = found.groups }).accuracy
  return accuracy and 100 * (1 - accuracy)
end

local function results(sequences)
  local columns, cells, row = lab.samples.columns({ "confidence" }), {}, 0
  for _, name in ipairs(columns) do cells[name] = {} end
  for _, found in ipairs(sequences) do
    local frames, seen, labels = found.clip.last - found.clip.first + 1, found.clip.seen, found.tracks.labels or {}
    for column, track in ipairs(found.clip.complete) do
      cells.score[row + track] = found.scores and found.scores[column]
      cells.confidence[row + track] = math.floor(found.confidence[column] * 1e4 + 0.5) / 1e4
      cells.outlier[row + track] = false
    end
    for _, track in ipairs(found.clip.erratic) do
      cells.outlier[row + track], cells.note[row + track] = true, "erratic: left out of the fit"
    end
    for track, name in ipairs(found.tracks.names) do
      row = row + 1
      cells.sample[row] = found.name and found.name .. "/" .. name or name
      cells.label[row], cells.cluster[row] = labels[track], found.groups[track]
      if seen[track] < frames then
        local fate = found.groups[track] > 0 and "grouped by those" or "too few to group"
        cells.note[row] = ("seen in %d of %d frames: %s"):format(seen[track], frames, fate)
      end
    end
  end
  return lab.table(columns, cells)
end

--- Draws up to 600 tracks as the camera saw them, with y downwards.
---@param found Segmented
local function picture(found, title)
  local X, shown, groups, xs, ys = found.tracks.X, {}, {}, {}, {}
  for track = 1, X.cols, math.ceil(X.cols / 600) do
    shown[#shown + 1], groups[#groups + 1] = track, found.groups[track]
  end
  for frame = 1, X.rows / 2, math.ceil(X.rows / 60) do
    xs[#xs + 1], ys[#ys + 1] = 2 * frame - 1, 2 * frame
  end
  local series = { x = X:select(xs, shown), y = -X:select(ys, shown), groups = groups }
  return lab.plot.line(series, { title = title, xlabel = "x", ylabel = "-y" })
end

local function describe_method(p, found, lambda)
  local parts = { "method " .. p.method, "normalize " .. p.normalize }
  if found.tried > 1 then
    parts[3] = ("λ chosen %s, of %d tried"):format(lambda and ("as %.3g"):format(lambda) or "per sequence", found.tried)
    parts[4] = lambda and "fitted at rank " .. found.rank
  elseif found.lambda then
    parts[3] = ("λ %.3g"):format(found.lambda)
  end
  return table.concat(parts, "; ") .. "; affinity " .. found.affinity
end

local function describe_gaps(found)
  local X, clip, aside = found.tracks.X, found.clip, 0
  for _, group in ipairs(found.groups) do aside = aside + (group == 0 and 1 or 0) end
  local complete = #clip.complete
  if complete == X.cols and clip.last - clip.first + 1 == X.rows / 2 then return nil end
  local parts = { ("fitted %d tracks that last from frame %d to %d"):format(complete, clip.first, clip.last) }
  local function mention(count, text)
    if count > 0 then parts[#parts + 1] = count .. text end
  end
  mention(X.cols - complete - #clip.erratic, " incomplete")
  mention(#clip.erratic, " erratic")
  mention(aside, " given no group")
  return table.concat(parts, "; ")
end

--- Returns the first screen of one sequence's report.
---@param found Segmented
---@param sizes integer[]
---@return Finding[] findings, table chosen
local function overview(found, sizes, p)
  local findings, chosen, wrong = { {
    text = ("%d motion%s, of %s tracks"):format(found.k, found.k == 1 and "" or "s", table.concat(sizes, ", ")),
    detail = found.second_k and ("%d motions are nearly as likely. Give --k if you know it."):format(found.second_k)
      or not p.k and "The number is an estimate, which can miss one. Give --k if you know it." or nil,
    trust = (found.unclear or found.second_k) and "doubtful" or "clear",
  } }, {}, error_of(found)
  findings[2] = found.unclear and {
    text = "No clear groups", trust = "guess",
    detail = "One motion explains the tracks as well. Try another k, or a longer clip.",
  } or nil
  local gaps = describe_gaps(found)
  findings[#findings + 1] = gaps and { text = "Some tracks or frames are left out of the fit", detail = gaps }
  findings[#findings + 1] = wrong and { text = ("Against your labels: %.1f%% in the right group"):format(100 - wrong) }
  chosen[1] = not p.k and { name = "k", value = found.k } or nil
  chosen[#chosen + 1] = found.tried > 1 and { name = "λ", value = found.lambda, reason = "of " .. found.tried } or nil
  chosen[#chosen + 1] = not p.affinity and { name = "affinity", value = found.affinity } or nil
  return findings, chosen
end

--- Returns the recipe's result for one sequence.
---@param found Segmented
function tracks.result(found, p)
  local X, notes, sizes, wrong = found.tracks.X, table.concat(found.tracks.notes, "; "), {}, error_of(found)
  for group = 1, found.k do sizes[group] = 0 end
  for _, group in ipairs(found.groups) do
    if group > 0 then sizes[group] = sizes[group] + 1 end
  end
  local summary = {
    ("%d tracks × %d frames"):format(X.cols, X.rows / 2) .. (#notes > 0 and " (" .. notes .. ")" or ""),
    describe_method(p, found, found.lambda),
  }
  if found.unclear then
    table.insert(summary, 1, "no clear groups: one motion explains the tracks as well; try another k or a longer clip")
  elseif found.second_k then
    table.insert(summary, 1, ("unclear how many motions: %d is nearly as likely as %d; give --k")
      :format(found.second_k, found.k))
  end
  summary[#summary + 1] = describe_gaps(found)
  summary[#summary + 1] = ("motions: %d%s, of %s tracks"):format(
    found.k, p.k and "" or " (an estimate, which can miss one: give --k if you know it)", table.concat(sizes, ", "))
  summary[#summary + 1] = wrong and ("groups against labels: accuracy %.1f%%"):format(100 - wrong)
  local figure = picture(found, "Tracks by motion")
  figure:write("tracks.png")
  local rows, findings, chosen = results({ found }), overview(found, sizes, p)
  return {
    summary = summary, findings = findings, chosen = chosen,
    metrics = { k = found.k, lambda = found.lambda, error = wrong, accuracy = wrong and 1 - wrong / 100 },
    table = rows,
    sections = { lab.report.figure("Motions", figure), lab.report.samples("Tracks", rows) },
  }
end

local function describe_errors(rows, title, least, most)
  local errors = {}
  for _, row in ipairs(rows) do
    if row.k >= least and row.k <= most then errors[#errors + 1] = row.error end
  end
  if #errors == 0 then return nil end
  local list = lab.matrix.new(errors)
  local line = ("%s (%d): mean error %.2f%%, median %.2f%%"):format(title, #errors, list:mean(), list:median())
  return line, list:mean(), #errors
end

--- Returns the recipe's result for a folder of sequences.
---@param sequences Segmented[]
function tracks.benchmark(sequences, p)
  local rows, most, unconverged = {}, 0, 0
  for i, found in ipairs(sequences) do
    local X = found.tracks.X
    rows[i] = {
      sequence = found.name, k = found.k, tracks = X.cols, frames = X.rows / 2, lambda = found.lambda,
      converged = found.unconverged == 0, error = error_of(found), note = describe_gaps(found), found = found,
    }
    most, unconverged = math.max(most, found.k), unconverged + (found.unconverged > 0 and 1 or 0)
  end
  local worst, figures = { unpack(rows) }, {}
  table.sort(worst, function(a, b)
    if a.error == b.error then return a.sequence < b.sequence end
    return (a.error or -1) > (b.error or -1)
  end)
  for i, row in ipairs(worst) do
    local title = row.error and ("%s: %.1f%% wrong"):format(row.sequence, row.error) or row.sequence
    if i <= 4 then figures[i] = picture(row.found, title) end
    row.found = nil
  end
  local scores = lab.table({ "sequence", "k", "tracks", "frames", "lambda", "converged", "error", "note" }, rows)
  scores:write("sequences.csv")

  local summary = {
    ("%d sequences; %s"):format(#rows, p.k and "k is " .. p.k or "k is given by each one's labels, or else estimated"),
    describe_method(p, sequences[1]),
    unconverged == 0 and "every fit converged" or ("a fit did not converge in %d sequences"):format(unconverged),
  }
  local metrics = { unconverged = unconverged }
  for k = 1, most do summary[#summary + 1] = describe_errors(rows, "k = " .. k, k, k) end
  local usual, all
  all, metrics.error, metrics.sequences = describe_errors(rows, "all sequences", 1, most)
  -- Published figures are for the sequences of two and three motions.
  usual, metrics.error_2_3 = describe_errors(rows, "k = 2 or 3", 2, 3)
  summary[#summary + 1] = metrics.error_2_3 ~= metrics.error and usual or nil
  summary[#summary + 1] = all
  return {
    summary = summary, metrics = metrics, table = results(sequences),
    sections = {
      lab.report.figure(all and "Worst sequences" or "First sequences", figures),
      lab.report.table("Sequences", scores),
    },
  }
end

return tracks
