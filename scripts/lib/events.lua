--- Finds the stretches of motion in the rows of `separate`.
local pictures = require("lib.pictures")

local events = {}

events.columns = {
  "event", "first", "last", "frames", "start", "end", "peak", "score", "left", "top", "width", "height",
}

-- An event outlasts a pause of so many seconds of a video, or of so many pictures.
local PAUSE_SECONDS, PAUSE_PICTURES = 1, 5
-- The outline of a thing that stands still wavers by up to so many pixels.
local WAVER = 2

local function near(a, b)
  local across, down = a.left - b.left, a.top - b.top
  return math.max(math.abs(across), math.abs(down),
    math.abs(across + a.width - b.width), math.abs(down + a.height - b.height)) <= WAVER
end

--- Returns the boxes that are not among the earlier ones.
local function moved(boxes, earlier)
  local found = {}
  for _, box in ipairs(boxes) do
    local stays = false
    for _, other in ipairs(earlier) do stays = stays or near(box, other) end
    if not stays then found[#found + 1] = box end
  end
  return found
end

local function widen(event, box)
  local left, top = event.left or box.left, event.top or box.top
  local right = math.max(left + (event.width or 0), box.left + box.width)
  local bottom = math.max(top + (event.height or 0), box.top + box.height)
  event.left, event.top = math.min(left, box.left), math.min(top, box.top)
  event.width, event.height = right - event.left, bottom - event.top
end

--- Returns a row for each stretch in which something appears or moves. None spans two videos.
---@param rows table[] with the columns boxes, score and, for frames of a video, seconds
---@return table[]
function events.find(rows)
  local found, earlier, event, first, last, video = {}, {}, nil, 0, 0, nil
  for i, row in ipairs(rows) do
    local source = row.seconds and row.sample:match("^(.*)#")
    if source ~= video then video, event, earlier = source, nil, {} end
    local boxes = pictures.unpack_boxes(row.boxes)
    local moving = moved(boxes, earlier)
    if moving[1] or #boxes < #earlier then earlier = boxes end
    if moving[1] then
      if not event or (video and i > last + 1 and row.seconds - event["end"] > PAUSE_SECONDS)
        or (not video and i - last - 1 > PAUSE_PICTURES) then
        event, first = { event = #found + 1, first = row.sample, start = row.seconds, score = -1 }, i
        found[#found + 1] = event
      end
      last, event.last, event.frames, event["end"] = i, row.sample, i - first + 1, row.seconds
      if row.score > event.score then event.peak, event.score = row.sample, row.score end
      for _, box in ipairs(moving) do widen(event, box) end
    end
  end
  return found
end

return events
