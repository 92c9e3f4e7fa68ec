-- Runs a script on an object with only what Argo CD offers by default (util/lua/lua.go in its
-- source), and prints the result as JSON. Usage: lua sandbox.lua OBJECT.lua SCRIPT.lua
local format, gsub, byte = string.format, string.gsub, string.byte

local function escape(character)
  return format("\\u%04x", byte(character))
end

local function json(value)
  if type(value) == "string" then
    return '"' .. gsub(value, '[%c"\\]', escape) .. '"'
  elseif type(value) ~= "table" then
    return tostring(value)
  end
  local items = {}
  if #value > 0 then
    for index, item in ipairs(value) do
      items[index] = json(item)
    end
    return "[" .. table.concat(items, ",") .. "]"
  end
  for key, item in pairs(value) do
    table.insert(items, json(key) .. ":" .. json(item))
  end
  return "{" .. table.concat(items, ",") .. "}"
end

local modules = {os = {time = os.time, date = os.date}}
function require(name)
  return assert(modules[name], "Argo CD has no such module")
end
getmetatable("").__index = nil
for _, library in ipairs({"string", "math", "io", "os", "coroutine", "debug"}) do
  _G[library] = nil
end

obj = dofile(arg[1])
print(json(dofile(arg[2])))
