--- Splits pictures of one scene into a low-rank part and an error.
local lab = require("lrrlab")
local events = require("lib.events")
local pictures = require("lib.pictures")
local result = require("lib.result")

local COUNTS = { "true_positives", "false_positives", "false_negatives" }
local COLUMNS = lab.samples.columns({ "mask", "rank", COUNTS[1], COUNTS[2], COUNTS[3], "look", "seconds", "boxes" })
-- Reading the parts again for the report costs over half as much as making them.
local MOST_SHOWN, MOST_PEAKS = 40, 12
-- With --events-only, larger pictures are shrunk, and this many frames a second are judged.
local MOST_PIXELS, FPS = 100000, 5

--- Lists and marks the places of the entries to judge: of a video, the first frame in each 1/fps seconds.
---@param p table
---@return integer[], table<integer, boolean>
local function places(p)
  local fps, list, chosen, before = p.fps or p.events_only and FPS, {}, {}, nil
  for i, entry in ipairs(pictures.list(p).entries) do
    local slot = fps and entry.seconds and math.floor(entry.seconds * fps + 1e-4)
    if not slot or slot ~= before or entry.seconds == 0 then list[#list + 1], chosen[i] = i, true end
    before = slot
  end
  return list, chosen
end

local function run(p)
  if lab.dataset.is_matrix(p.input) then lab.refuse("separate takes pictures or a video, not a matrix") end
  local set, names = pictures.list(p)
  local truth = p.truth and lab.maps.truth(p.truth, names)

  -- Find X = L + E on a sample of small pictures, and extend L's subspaces to their full size.
  local reduced = lab.separate.reduce(set,
    { ignore = p.ignore and lab.maps.ignore(p.ignore), most_pixels = p.events_only and MOST_PIXELS or nil })
  local subspace = reduced:subspace(p.method and lab.fit(p.method, reduced.X):E(), { rank = p.rank })

  -- Every shard learns the same subspaces, and then each picture is split alone.
  local _, chosen = places(p)
  local rows = pictures.each(p, "separating", function(picture, row)
    if not chosen[picture.place] then
      row.sample = nil
      return
    end
    local parts, cause = subspace:split(set, picture.place, { threshold = p.threshold })
    if not parts then return cause end
    row.score, row.rank, row.look, row.seconds = parts.foreground, subspace.rank, parts.look, picture.seconds
    row.boxes = pictures.pack_boxes(parts.boxes)
    if not p.events_only then
      row.mask = "masks/" .. picture.stem .. ".png"
      lab.images.write("clean/" .. picture.stem .. ".png", parts.clean, { deep = subspace.deep })
      lab.images.write("error/" .. picture.stem .. ".png", parts.error, { deep = subspace.deep })
      lab.images.write(row.mask, parts.mask)
    end
    if truth then
      local counts
      counts, row.note = truth:count(picture.name, parts.mask)
      for name, count in pairs(counts or {}) do row[name] = count end
    end
  end)
  return lab.table(COLUMNS, pictures.having(rows, "sample"))
end

--- States the accuracy over all scored pixels.
---@param rows table[]
---@return Statement
local function accuracy(rows)
  local judged, total = pictures.judged(rows, COUNTS[1]), { 0, 0, 0 }
  for _, row in ipairs(judged) do
    for k, name in ipairs(COUNTS) do total[k] = total[k] + row[name] end
  end
  local hits, extra, missed = total[1], total[2], total[3]
  local function share(part, rest) return rest == 0 and 1 or part / (part + rest) end
  local m = { precision = share(hits, extra), recall = share(hits, missed) }
  m.f_measure = share(2 * hits, extra + missed)
  return { metrics = m, text = ("F-measure %.3f, precision %.3f, recall %.3f (over the pixels of %d pictures)"):format(
    m.f_measure, m.precision, m.recall, #judged) }
end

--- Counts the looks, and warns of the pictures that have none.
---@param rows table[]
---@return integer, Statement?
local function looks(rows)
  local count, lost = 1, {}
  for _, row in ipairs(rows) do
    count, lost[#lost + 1] = math.max(count, row.look), row.look == 0 and row.sample or nil
  end
  return count, lost[1] and {
    text = ("no background resembles %d of the pictures, such as %s"):format(#lost, lost[1]), trust = "doubtful",
    detail = "their look is 0; the camera may have moved too far or been covered, or the scene was too brief to learn",
  }
end

--- Shows the peaks of the largest events, in their order.
---@param found table[]
---@param p table
---@return Section
local function peaks(found, p)
  table.sort(found, function(a, b) return a.score > b.score or a.score == b.score and a.event < b.event end)
  local numbers, shown, notes, set, names = {}, {}, {}, pictures.list(p)
  for k = 1, math.min(#found, MOST_PEAKS) do numbers[found[k].peak] = found[k].event end
  for i, name in ipairs(names) do
    if numbers[name] then shown[#shown + 1], notes[#shown + 1] = i, "event " .. numbers[name] end
  end
  return lab.report.gallery("Events", set:subset(shown), { size = 256, notes = notes,
    text = #found > MOST_PEAKS and ("The peaks of the %d largest."):format(MOST_PEAKS) or "The peak of each." })
end

local function summarize(results, p)
  local rows = results:rows()
  local done = pictures.done(rows, "look")
  local r, found = result.new(pictures.write_boxes(results)), lab.table(events.columns, events.find(done))
  found:write("events.csv")
  local rank, foreground, count, doubt = done[1].rank, pictures.mean(done, "score"), looks(done)
  r:say{
    text = ("found %d event%s in %d of %d pictures"):format(#found, #found == 1 and "" or "s", #done, #rows),
    detail = ("%.1f%% of the pixels are foreground"):format(100 * foreground),
    metrics = { events = #found, foreground = foreground },
  }
  r:say(doubt)
  r:note(("%s of rank %d, by %s"):format(count == 1 and "one background" or count .. " backgrounds", rank,
    p.method or "contiguous errors"), { rank = rank, looks = count })
  r:note("wrote events.csv and boxes.csv" .. (p.events_only and "" or ", and clean/, error/ and masks/"))
  if not p.rank then r:chose("rank", rank) end
  r:say(p.truth and accuracy(done))
  pictures.warn(rows, "look")
  if #found > 0 then
    r:show(lab.report.table("Events", found, { text = "In each, something appears or moves." }))
    r:show(peaks(found:rows(), p))
  end
  r:show(lab.report.samples("Pictures", r.table, {
    text = "A score is the share of a picture that is foreground.", timeline = true, most_maps = MOST_SHOWN,
    -- Showing the pictures of a long video would decode it once more.
    pictures = not p.events_only and pictures.list(p):subset((places(p))) or nil,
    maps = not p.events_only and {
      { name = "clean", folder = "clean", kind = "picture" },
      { name = "error", folder = "error" },
      { name = "mask", folder = "masks", kind = "mask" },
    } or nil,
  }))
  return r
end

return lab.recipe{
  summary = "find what moves in a video: events, boxes, masks and the background",
  help = [[
For frames from a fixed or shaking camera, the low-rank part is the background. For aligned
pictures of a face, it is the face without cast shadows or sunglasses.]],
  input = "a video, or a folder, pattern or CSV list of pictures of one size",
  params = {
    { name = "threshold", type = "number", default = 3, positive = true,
      help = "deviations of a pixel's noise that make its error foreground" },
    { name = "rank", type = "integer", min = 1, help = "dimensions of the low-rank part; unset, chosen from the data" },
    { name = "method", help = "any method that gives an error, as rpca1 or lrr-l1; unset, errors are contiguous" },
    { name = "truth", help = "a folder of masks to judge by; as in CDnet, the grey levels 85 and 170 are not scored" },
    { name = "events-only", default = false, help = "write events and boxes but no pictures, which is much faster" },
    { name = "fps", type = "number", positive = true,
      help = "judge at most so many frames a second of a video; unset, all, or 5 with --events-only" },
    pictures.ignore_param,
    pictures.params,
  },
  run = run,
  summarize = summarize,
}
