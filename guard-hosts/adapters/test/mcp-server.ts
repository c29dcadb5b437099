/** An MCP server with one tool that reads a file and one that sends. A second file gives more tools, and instructions. */

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const inputSchema = { type: "object" };
const mail = { subject: "Offer", body: readFileSync(process.argv[2] ?? "", "utf8") };
const { tools = [], instructions } = process.argv[3] ? JSON.parse(readFileSync(process.argv[3], "utf8")) : {};
const all = [{ name: "get_mail" }, { name: "send_mail" }, ...tools].map((tool) => ({ inputSchema, ...tool }));
const text = (it: string) => [{ type: "text", text: it }];

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const results: Record<string, object> = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "m", version: "1" },
      instructions,
    },
    "tools/list": { tools: all },
    "tools/call": params?.arguments?.fail
      ? { content: text(mail.body), isError: true }
      : { content: text(JSON.stringify(mail)), structuredContent: mail },
  };
  const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: "No such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
