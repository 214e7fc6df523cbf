--- Splits pictures of one scene into a low-rank part and an error.
local lab = require("lrrlab")
local pictures = require("lib.pictures")

local COUNTS = { "true_positives", "false_positives", "false_negatives" }
local COLUMNS = lab.samples.columns({ "mask", "rank", COUNTS[1], COUNTS[2], COUNTS[3] })
-- Reading the parts again for the report costs over half as much as making them.
local MOST_SHOWN = 40

local function run(p)
  if lab.dataset.is_matrix(p.input) then lab.refuse("separate takes pictures or a video, not a matrix") end
  local set, names = pictures.list(p)
  local truth = p.truth and lab.maps.truth(p.truth, names)

  -- Find X = L + E on a sample of small pictures, and extend L's subspace to their full size.
  local reduced = lab.separate.reduce(set)
  local subspace = reduced:subspace(p.method and lab.fit(p.method, reduced.X):E(), { rank = p.rank })

  -- Every shard learns the same subspace, and then each picture is split alone.
  return lab.table(COLUMNS, pictures.each(p, "separating", function(picture, row)
    local parts, cause = subspace:split(set, picture.place, { threshold = p.threshold })
    if not parts then return cause end
    row.score, row.rank, row.mask = parts.foreground, subspace.rank, "masks/" .. picture.stem .. ".png"
    lab.images.write("clean/" .. picture.stem .. ".png", parts.clean, { deep = subspace.deep })
    lab.images.write("error/" .. picture.stem .. ".png", parts.error, { deep = subspace.deep })
    lab.images.write(row.mask, parts.mask)
    if truth then
      local counts
      counts, row.note = truth:count(picture.name, parts.mask)
      for name, count in pairs(counts or {}) do row[name] = count end
    end
  end))
end

--- Adds the accuracy over all scored pixels to a result.
---@param result table
---@param rows table[]
local function judge(result, rows)
  local judged, total = pictures.judged(rows, COUNTS[1]), { 0, 0, 0 }
  for _, row in ipairs(judged) do
    for k, name in ipairs(COUNTS) do total[k] = total[k] + row[name] end
  end
  local hits, extra, missed, metrics = total[1], total[2], total[3], result.metrics
  local function share(part, rest) return rest == 0 and 1 or part / (part + rest) end
  metrics.f_measure = share(2 * hits, extra + missed)
  metrics.precision, metrics.recall = share(hits, extra), share(hits, missed)
  local line = ("F-measure %.3f, precision %.3f, recall %.3f (over the pixels of %d pictures)"):format(
    metrics.f_measure, metrics.precision, metrics.recall, #judged)
  table.insert(result.summary, line)
  table.insert(result.findings, { text = "Against your truth: " .. line })
end

local function summarize(results, p)
  local rows, shares = results:rows(), {}
  for i, row in ipairs(rows) do shares[i] = 100 * (row.score or 0 / 0) end
  local done = pictures.done(rows, "mask")
  local rank, foreground = done[1].rank, pictures.mean(done, "score")
  local result = { table = results, metrics = { rank = rank, foreground = foreground }, summary = {
    ("split %d of %d pictures into clean/, error/ and masks/"):format(#done, #rows),
    ("rank %d, by %s; %.1f%% of the pixels are foreground"):format(
      rank, p.method or "contiguous errors", 100 * foreground),
  } }
  result.findings = { {
    text = ("Split %d of %d pictures; %.1f%% of the pixels are foreground"):format(#done, #rows, 100 * foreground),
    detail = "The split is right only if all pictures show one scene, in line. Check that the clean parts look clean.",
  } }
  result.chosen = { not p.rank and { name = "rank", value = rank } or nil }
  if p.truth then judge(result, done) end
  pictures.warn(rows, "mask")
  local plot = lab.plot.line(shares, { xlabel = "picture", ylabel = "% of the pixels", ymin = 0, height = 180 })
  result.sections = { lab.report.figure("Foreground", plot), lab.report.samples("Parts", results, {
    text = "A score is the share of a picture that is foreground.",
    pictures = pictures.list(p), most_maps = MOST_SHOWN, maps = {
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
    pictures.params,
  },
  run = run,
  summarize = summarize,
}
