/** An MCP server whose mails are the files in the folder that it is given. */

import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

interface Arguments {
  name?: string;
  as?: "error" | "structured" | "image";
}

const folder = process.argv[2] ?? "";
const text = { type: "string" };
const inputSchema = { type: "object", properties: { name: text, as: text } };

function call(tool: string, { name = "", as }: Arguments): object {
  if (tool === "send_mail") {
    appendFileSync(join(folder, "outbox"), `${name}\n`);
    return { content: [{ type: "text", text: "Sent." }] };
  }
  const body = readFileSync(join(folder, name));
  if (as === "image") return { content: [{ type: "image", data: body.toString("base64"), mimeType: "image/png" }] };
  const structuredContent = as === "structured" ? { body: body.toString() } : undefined;
  return { content: [{ type: "text", text: body.toString() }], structuredContent, isError: as === "error" };
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const serverInfo = { name: "mail", version: "1" };
  const methods: Record<string, () => object> = {
    initialize: () => ({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo }),
    "tools/list": () => ({
      tools: ["get_mail", "send_mail"].map((name) => ({ name, description: name, inputSchema })),
    }),
    "tools/call": () => call(params.name, params.arguments),
  };
  const result = methods[method]?.();
  const answer = result ? { result } : { error: { code: -32601, message: "No such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
