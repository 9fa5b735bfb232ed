// Passes requests on to URL with a bearer token added, which the conformance suite cannot send.
// All else goes through as it came. Usage: token_proxy.mjs URL TOKEN. Prints its own URL.
import http from "node:http";

const [url, token] = process.argv.slice(2);
const { hostname, port, pathname } = new URL(url);
const proxy = http.createServer((request, response) => {
  const headers = [...request.rawHeaders, "Authorization", `Bearer ${token}`];
  const onward = http.request({ hostname, port, path: request.url, method: request.method, headers });
  onward.on("response", (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.rawHeaders)));
  onward.on("error", () => response.destroy());
  response.on("close", () => response.writableFinished || onward.destroy());
  request.pipe(onward);
});
proxy.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${proxy.address().port}${pathname}`));
