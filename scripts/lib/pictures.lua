--- The loop of a recipe that writes files for each picture alone.
local lab = require("lrrlab")

local pictures = {}

pictures.params = {
  { name = "channel", type = "integer", min = 1, help = "read only this channel of every picture" },
  { name = "strict", default = false, help = "fail on an unreadable picture instead of skipping it" },
}

pictures.ignore_param = { name = "ignore", help = "a mask that is white where the pictures are to be left out" }

local BOX = { "left", "top", "width", "height", "area", "score" }

local listed = {}

--- Lists the input's pictures, and their names. Each call gives the same set, which
--- keeps a preview of every picture that is mapped, for the report.
---@param p table
---@param options table? those of lab.images.load, for the first call; by default p's
---@return Set set, string[] names
function pictures.list(p, options)
  listed[p] = listed[p] or lab.images.load(p.input, options or { channel = p.channel, strict = p.strict })
  local set, names = listed[p], {}
  for i, entry in ipairs(set.entries) do names[i] = entry.name end
  return set, names
end

---@class Picture
---@field place integer among the set's entries
---@field name string
---@field stem string the name of its files, without folder or extension
---@field seconds number? its time, if it is a frame of a video

--- Calls visit in parallel for each picture of this shard, and returns their rows of results.csv.
--- It fills in the row, or returns why the picture cannot be read.
---@param p table
---@param task string names the work in the progress line
---@param visit fun(picture: Picture, row: table): string?
---@return table[]
function pictures.each(p, task, visit)
  local set, names = pictures.list(p)
  local entries, stems, shard, strict = set.entries, lab.maps.stems(names), {}, p.strict
  for k, i in ipairs(lab.shard(#names)) do
    shard[k] = { place = i, name = names[i], label = entries[i].label, stem = stems[i],
      seconds = entries[i].seconds }
  end
  return lab.parallel(shard, function(picture)
    local row = { sample = picture.name, label = picture.label }
    local cause = visit(picture, row)
    if cause and strict then error(picture.name .. ": " .. cause, 0) end
    row.note = cause or row.note
    return row
  end, { task = task })
end

--- Returns boxes as text for the column `boxes`, since a shard passes on only its rows.
---@param boxes table[] as of Map:boxes
---@return string
function pictures.pack_boxes(boxes)
  local texts = {}
  for i, b in ipairs(boxes) do
    texts[i] = ("%d %d %d %d %d %.4g"):format(b.left, b.top, b.width, b.height, b.area, b.score)
  end
  return table.concat(texts, ";")
end

--- Undoes pack_boxes.
---@param packed string?
---@return table[]
function pictures.unpack_boxes(packed)
  local boxes = {}
  for text in (packed or ""):gmatch("[^;]+") do
    local box, number = {}, text:gmatch("%S+")
    for _, name in ipairs(BOX) do box[name] = tonumber(number()) end
    boxes[#boxes + 1] = box
  end
  return boxes
end

--- Writes the column `boxes` as boxes.csv, and returns the table without it.
---@param results Table
---@return Table
function pictures.write_boxes(results)
  local rows, boxes, columns = results:rows(), {}, {}
  for _, row in ipairs(rows) do
    for _, box in ipairs(pictures.unpack_boxes(row.boxes)) do
      box.picture, boxes[#boxes + 1] = row.sample, box
    end
    row.boxes = nil
  end
  lab.table({ "picture", unpack(BOX) }, boxes):write("boxes.csv")
  for _, name in ipairs(results.columns) do
    if name ~= "boxes" then columns[#columns + 1] = name end
  end
  return lab.table(columns, rows)
end

--- Returns the rows that have a value in a column.
---@param rows table[]
---@param column string
---@return table[]
function pictures.having(rows, column)
  local found = {}
  for _, row in ipairs(rows) do
    if row[column] then found[#found + 1] = row end
  end
  return found
end

---@param rows table[] each with a value in the column
---@param column string
---@return number
function pictures.mean(rows, column)
  local total = 0
  for _, row in ipairs(rows) do total = total + row[column] end
  return total / #rows
end

--- Returns the rows of the pictures that were read, and fails if there are none.
---@param rows table[]
---@param column string filled for those pictures
---@return table[]
function pictures.done(rows, column)
  local done = pictures.having(rows, column)
  if #done == 0 then error(("no picture can be read; %s: %s"):format(rows[1].sample, rows[1].note), 0) end
  return done
end

--- Returns the rows that the truth scored, and refuses the truth if there are none.
---@param done table[] rows of pictures that were read
---@param column string filled by the truth
---@return table[]
function pictures.judged(done, column)
  local judged = pictures.having(done, column)
  if #judged == 0 then
    local causes = {} -- At most two, as one may be only that a picture has no truth.
    for _, row in ipairs(pictures.having(done, "note")) do
      if row.note ~= causes[1] then causes[math.min(#causes + 1, 2)] = row.note end
    end
    lab.refuse("--truth scores none of the pictures: "
      .. (causes[1] and table.concat(causes, "; ") or "none that can be read has a truth"))
  end
  return judged
end

--- Warns of each picture that was skipped, or that the truth could not score.
---@param rows table[]
---@param column string filled for the pictures that were read
function pictures.warn(rows, column)
  for _, row in ipairs(pictures.having(rows, "note")) do
    lab.warn(("%s %s: %s"):format(row[column] and "cannot judge" or "skipped", row.sample, row.note))
  end
end

return pictures
