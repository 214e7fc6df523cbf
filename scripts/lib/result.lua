--- Builds what a recipe returns. Each fact is stated once, for both the summary and the report.
local result = {}

---@class Statement
---@field text string what was found, in a few words
---@field detail string? more on that, in clauses joined by "; "
---@field trust "clear"|"doubtful"|"guess"|nil
---@field metrics table<string, number>?

---@class Result
---@field summary string[]
---@field findings Statement[]
---@field chosen { name: string, value: string|number, reason: string? }[]
---@field metrics table<string, number>
---@field sections Section[]
---@field table Table?
---@field model Model?
local Result = {}
Result.__index = Result

---@param rows Table? those of results.csv
---@return Result
function result.new(rows)
  return setmetatable({ table = rows, summary = {}, findings = {}, chosen = {}, metrics = {}, sections = {} }, Result)
end

local function capitalised(text) return (text:gsub("^%l", string.upper)) end

--- Adds a line to the summary, and the same as a finding to the top of the report.
---@param statement Statement?
function Result:say(statement)
  if not statement then return end
  local text, detail = statement.text, statement.detail
  self:note(detail and text .. "; " .. detail or text, statement.metrics)
  table.insert(self.findings,
    { text = capitalised(text), detail = detail and capitalised(detail) .. ".", trust = statement.trust })
end

--- Adds a line that says how the run went about it, which the report keeps folded away.
---@param line string?
---@param metrics table<string, number>?
function Result:note(line, metrics)
  self.summary[#self.summary + 1] = line
  for name, value in pairs(metrics or {}) do self.metrics[name] = value end
end

--- Lists a value that was chosen from the data.
---@param name string
---@param value string|number
---@param reason string?
function Result:chose(name, value, reason)
  table.insert(self.chosen, { name = name, value = value, reason = reason })
end

--- Adds a section to the report.
---@param section Section|false|nil
function Result:show(section) self.sections[#self.sections + 1] = section or nil end

--- Joins the clauses that are given.
---@param ... string|false|nil
---@return string?
function result.clauses(...)
  local given = {}
  for i = 1, select("#", ...) do given[#given + 1] = select(i, ...) or nil end
  return given[1] and table.concat(given, "; ")
end

return result
