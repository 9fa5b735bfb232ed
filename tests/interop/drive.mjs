// Makes the requests on stdin with an official TypeScript client: see test_clients.py.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const { modules, sdk, version, command, url, token } = JSON.parse(process.argv[2]);
const load = createRequire(modules + "/");
const from = (...paths) => Object.assign({}, ...paths.map((p) => load("@modelcontextprotocol/" + p)));
const { Client, StdioClientTransport, StreamableHTTPClientTransport, ElicitRequestSchema } =
  sdk === 1
    ? from("sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js", "sdk/types.js")
    : from("client", "client/stdio");

const client = new Client(
  { name: "interop", version: "1" },
  {
    capabilities: { elicitation: {} },
    ...(version >= "2026" && { versionNegotiation: { mode: "auto" } }),
  },
);
let request, seen;
client.onerror = (error) => seen?.faults.push(error.message);
client.setRequestHandler(sdk === 1 ? ElicitRequestSchema : "elicitation/create", ({ params }) => {
  seen.asked.push(params.message);
  return request.approve ? { action: "accept", content: { approve: true } } : { action: "decline" };
});
await client.connect(
  url
    ? new StreamableHTTPClientTransport(new URL(url), {
        requestInit: { headers: { Authorization: `Bearer ${token}` } },
      })
    : new StdioClientTransport({ command: command[0], args: command.slice(1) }),
);

const options = { onprogress: ({ progress }) => seen.progress.push(progress) };
const methods = {
  about: () => ({ version: client.getNegotiatedProtocolVersion?.(), instructions: client.getInstructions() }),
  "tools/list": () => client.listTools(),
  "tools/call": (p) => (sdk === 1 ? client.callTool(p, undefined, options) : client.callTool(p, options)),
  "resources/list": () => client.listResources(),
  "resources/templates/list": () => client.listResourceTemplates(),
  "resources/read": (p) => client.readResource(p),
  "prompts/list": () => client.listPrompts(),
  "prompts/get": (p) => client.getPrompt(p),
  "completion/complete": (p) => client.complete(p),
};
for await (const line of createInterface({ input: process.stdin })) {
  request = JSON.parse(line);
  seen = { asked: [], progress: [], faults: [] };
  try {
    seen.result = await methods[request.method](request.params);
  } catch (error) {
    seen.error = error.message;
  }
  console.log(JSON.stringify(seen));
}
await client.close();
