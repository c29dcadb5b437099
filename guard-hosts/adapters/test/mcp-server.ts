/** An MCP server with one tool that reads and one that sends. */

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const inputSchema = { type: "object" };
const mail = { subject: "Offer", body: readFileSync(process.argv[2] ?? "", "utf8") };

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const results: Record<string, object> = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "m", version: "1" },
    },
    "tools/list": { tools: ["get_mail", "send_mail"].map((name) => ({ name, inputSchema })) },
    "tools/call": { content: [{ type: "text", text: JSON.stringify(mail) }], structuredContent: mail },
  };
  const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: "No such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
