--- Splits pictures of one scene into a low-rank part and an error.
local lab = require("lrrlab")
local input = require("lib.input")

local COUNTS = { "true_positives", "false_positives", "false_negatives" }
local COLUMNS = lab.samples.columns({ "mask", "rank", COUNTS[1], COUNTS[2], COUNTS[3] })
-- Reading the parts again for the report costs over half as much as making them.
local MOST_SHOWN = 100

local function run(p)
  if lab.dataset.is_matrix(p.input) then lab.refuse("separate takes pictures or a video, not a matrix") end
  local set = input.pictures(p)
  local entries, names, jobs = set.entries, {}, {}
  for i, entry in ipairs(entries) do names[i] = entry.name end
  local truth = p.truth and lab.maps.truth(p.truth, names)

  -- Find X = L + E on a sample of small pictures, and extend L's subspace to their full size.
  local reduced = lab.separate.reduce(set)
  local subspace = reduced:subspace(p.method and lab.fit(p.method, reduced.X):E(), { rank = p.rank })

  -- Every shard learns the same subspace, and then each picture is split alone.
  local stems = lab.maps.stems(names)
  for k, i in ipairs(lab.shard(#entries)) do
    jobs[k] = { row = i, name = names[i], label = entries[i].label, stem = stems[i] }
  end
  local rows = lab.parallel(jobs, function(job)
    local row = { sample = job.name, label = job.label }
    local parts, cause = subspace:split(set, job.row, { threshold = p.threshold })
    if not parts then
      if p.strict then error(job.name .. ": " .. cause, 0) end
      row.note = cause
      return row
    end
    row.score, row.rank, row.mask = parts.foreground, subspace.rank, "masks/" .. job.stem .. ".png"
    lab.images.write("clean/" .. job.stem .. ".png", parts.clean, { deep = subspace.deep })
    lab.images.write("error/" .. job.stem .. ".png", parts.error, { deep = subspace.deep })
    lab.images.write(row.mask, parts.mask)
    if truth then
      local counts
      counts, row.note = truth:count(job.name, parts.mask)
      for name, count in pairs(counts or {}) do row[name] = count end
    end
    return row
  end, { task = "separating" })
  return lab.table(COLUMNS, rows)
end

--- Adds the accuracy over all scored pixels to a result.
---@param result table
---@param rows table[]
local function judge(result, rows)
  local judged, total, cause = 0, { 0, 0, 0 }, "no picture that can be read has a mask"
  for _, row in ipairs(rows) do
    if row.true_positives then judged = judged + 1 elseif row.mask and row.note then cause = row.note end
    for k, name in ipairs(COUNTS) do total[k] = total[k] + (row[name] or 0) end
  end
  if judged == 0 then lab.refuse("--truth scores none of the pictures: " .. cause) end
  local hits, extra, missed, metrics = total[1], total[2], total[3], result.metrics
  local function share(part, rest) return rest == 0 and 1 or part / (part + rest) end
  metrics.f_measure = share(2 * hits, extra + missed)
  metrics.precision, metrics.recall = share(hits, extra), share(hits, missed)
  local line = ("F-measure %.3f, precision %.3f, recall %.3f (over the pixels of %d pictures)"):format(
    metrics.f_measure, metrics.precision, metrics.recall, judged)
  table.insert(result.summary, line)
  table.insert(result.findings, { text = "Against your truth: " .. line })
end

local function summarize(results, p)
  local rows, shares, done, total, rank = results:rows(), {}, 0, 0, nil
  for i, row in ipairs(rows) do
    shares[i] = 100 * (row.score or 0 / 0)
    if row.score then done, total, rank = done + 1, total + row.score, row.rank end
  end
  local result = { table = results, metrics = { rank = rank, foreground = total / done }, summary = {
    ("split %d of %d pictures into clean/, error/ and masks/"):format(done, #rows),
    ("rank %d, by %s; %.1f%% of the pixels are foreground"):format(
      rank, p.method or "contiguous errors", 100 * total / done),
  } }
  result.findings = { {
    text = ("Split %d of %d pictures; %.1f%% of the pixels are foreground"):format(done, #rows, 100 * total / done),
    detail = "The split is right only if all pictures show one scene, in line. Check that the clean parts look clean.",
  } }
  result.chosen = { not p.rank and { name = "rank", value = rank } or nil }
  if p.truth then judge(result, rows) end
  for _, row in ipairs(rows) do
    if row.note then lab.warn(("%s %s: %s"):format(row.mask and "cannot judge" or "skipped", row.sample, row.note)) end
  end
  local plot = lab.plot.line(shares, { xlabel = "picture", ylabel = "% of the pixels", ymin = 0, height = 180 })
  result.sections = { lab.report.figure("Foreground", plot), lab.report.samples("Parts", results, {
    text = "A score is the share of a picture that is foreground.",
    pictures = input.pictures(p), most_maps = MOST_SHOWN, maps = {
      { name = "clean", folder = "clean", kind = "picture" },
      { name = "error", folder = "error" },
      { name = "mask", folder = "masks", kind = "mask" },
    },
  }) }
  return result
end

return lab.recipe{
  summary = "split pictures into a low-rank part, an error and a foreground mask",
  help = [[
For frames from a fixed camera, the low-rank part is the background. For aligned
pictures of a face, it is the face without cast shadows or sunglasses.]],
  input = "a video, or a folder, pattern or CSV list of pictures of one size",
  params = {
    { name = "threshold", type = "number", default = 3, positive = true,
      help = "deviations of a pixel's noise that make its error foreground" },
    { name = "rank", type = "integer", min = 1, help = "dimensions of the low-rank part; unset, chosen from the data" },
    { name = "method", help = "any method that gives an error, as rpca1 or lrr-l1; unset, errors are contiguous" },
    { name = "truth", help = "a folder of masks to judge by; as in CDnet, the grey levels 85 and 170 are not scored" },
    { name = "channel", type = "integer", min = 1, help = "read only this channel of every picture" },
    { name = "strict", default = false, help = "fail on an unreadable picture instead of skipping it" },
  },
  run = run,
  summarize = summarize,
}
