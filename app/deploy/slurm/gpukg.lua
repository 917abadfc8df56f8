-- What job_submit.lua and cli_filter.lua share: asking `gpukg gate` about a job.
-- For Lua 5.1 and later.
local folder = ...
local gate = {}

-- Even when every byte needs quoting, the command fits one argument of sh.
local MOST_BYTES = 24000

function gate.quote(text)
  return "'" .. text:gsub("%z", ""):gsub("'", "'\\''") .. "'"
end

function gate.given(text)
  return text ~= nil and text ~= ""
end

-- Whether a request, whose keys are sbatch's long options, may ask for a GPU.
function gate.wants_gpu(request)
  local gres = (request.gres or "") .. (request["tres-per-task"] or "")
  for name, value in pairs(request) do
    if name:find("gpu") and gate.given(value) then
      return true
    end
  end
  return (gres:find("gpu") or gres:find("shard") or gres:find("mps")) ~= nil
end

-- Slurm has merged the script's directives with the command line already, so
-- gpukg gets the outcome, and of the script only its #GPUKG lines.
local function write_script(request, script, comment)
  local lines, late = {}, {}
  for name, value in pairs(request) do
    if gate.given(value) then
      local word = tostring(value):gsub("%c", " "):gsub("[%s\\#'\"]", "\\%0")
      lines[#lines + 1] = "#SBATCH --" .. name .. "=" .. word
    end
  end
  table.sort(lines)
  table.insert(lines, 1, "#!/bin/sh")
  local in_header = true
  for line in (script or ""):gmatch("[^\n]+") do
    in_header = in_header and not line:find("^%s*[^%s#]")
    if line:upper():find("^%s*#GPUKG") then
      table.insert(in_header and lines or late, line)
    end
  end
  local flags = (comment or ""):match("^gpukg:?(%s+%-%-.*)")
  if flags then
    lines[#lines + 1] = "#GPUKG" .. flags:gsub("%c", " ")
  end
  return table.concat(lines, "\n") .. "\n:\n" .. table.concat(late, "\n")
end

-- Reads only up to the status, as a process that hangs may keep the pipe open.
local function run(command)
  local lines, status = {}, nil
  local pipe = io.popen("{ " .. command .. '; } 2>&1; printf "\\nstatus %s\\n" $?')
  if not pipe then
    return lines
  end
  for line in pipe:lines() do
    status = tonumber(line:match("^status (%d+)$"))
    if status then
      break
    end
    lines[#lines + 1] = line
  end
  pipe:close()
  return lines, status
end

local function read_ruling(lines, status)
  local ruling = { messages = {}, exclude = {} }
  local decision
  for _, line in ipairs(lines) do
    if line == "accepted" or line == "rejected" then
      decision = line
    elseif decision then
      ruling.messages[#ruling.messages + 1] = line:match("^  (.+)")
      ruling.exclude[#ruling.exclude + 1] = line:match("^exclude ([%w_.-]+)$")
    end
  end
  ruling.rejects = decision == "rejected" and status == 1
  if ruling.rejects or (decision == "accepted" and status == 0) then
    return ruling
  end
  local slow = status == 137
  return {
    messages = {},
    exclude = {},
    slow = slow,
    failure = slow and "no answer in time"
      or ("status " .. tostring(status) .. ": " .. (lines[1] or ""):sub(1, 200)),
  }
end

-- `job` has a request, and may have a script and a comment. `side` and `where`
-- are the arguments of gpukg-gate.sh. The ruling has messages and exclude, and
-- may have rejects, or failure and slow.
function gate.ask(job, side, where)
  local script = write_script(job.request, job.script, job.comment)
  if #script > MOST_BYTES then
    return { messages = { "not checked: the request is too long" }, exclude = {} }
  end
  return read_ruling(run(table.concat({
    "printf %s", gate.quote(script), "| sh",
    gate.quote(folder .. "/gpukg-gate.sh"), side, gate.quote(where),
  }, " ")))
end

-- The job's new list of excluded nodes, or nil to leave it alone. A list with a
-- slash names a file, to which nothing can be added.
function gate.exclusions(request, ruling)
  local own = request.exclude or ""
  if #ruling.exclude == 0 or gate.given(request.nodelist) or own:find("/") then
    return nil
  end
  return own .. (own == "" and "" or ",") .. table.concat(ruling.exclude, ",")
end

return gate
