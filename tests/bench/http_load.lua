-- For wrk: sends the calls in a file in turn, and checks that each reply holds the row asked for.
-- Each line is a row's id, its note and the request, whose own id is "r" and the line's number.

local threads, requests, rows, sent = {}, {}, {}, 0
wrong, cpu_at_start = 0, 0 -- Globals, so that `done` can read them.

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  for line in io.lines(args[1]) do
    local id, note, body = line:match("(.-)\t(.-)\t(.*)")
    table.insert(rows, { id = id, note = note })
    table.insert(requests, wrk.format("POST", nil, nil, body))
  end
  collectgarbage("stop") -- A run lasts seconds, and wrk takes its time from the server under test.
  cpu_at_start = os.clock()
end

function request()
  sent = sent % #requests + 1
  return requests[sent]
end

function response(status, _, body)
  local row = status == 200 and rows[tonumber(body:match('"r(%d+)"'))]
  if not (row and body:find(row.id, 1, true) and body:find(row.note, 1, true)) then
    wrong = wrong + 1
  end
end

function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.timeout + threads[1]:get("wrong")
  local cpu = os.clock() - threads[1]:get("cpu_at_start")
  print(summary.requests, summary.duration, failed, latency:percentile(99), cpu)
end
