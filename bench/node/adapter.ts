// Answers each line with the seconds that an adapter takes to clean one tool result. The host itself is left out.

import { readFileSync } from "node:fs";
import { cleanResult } from "../../guard-hosts/adapters/opencode/tools.ts";
import { judgeToolResult, patchOf } from "../../guard-hosts/adapters/pi/results.ts";
import { Session } from "../../guard-hosts/adapters/pi/session.ts";
import { Client } from "../../guard-hosts/adapters/shared/client.ts";
import { Line } from "../../guard-hosts/adapters/shared/line.ts";
import { requests } from "./requests.ts";

const [host, tool = "", file = ""] = process.argv.slice(2);
const content = [{ type: "text" as const, text: readFileSync(file, "utf8") }];

function inPi(): () => Promise<unknown> {
  const sessionManager = { getSessionId: () => "bench", getBranch: () => [] };
  const ctx = { cwd: process.cwd(), isProjectTrusted: () => false, sessionManager } as never;
  const session = new Session(ctx);
  return async () => patchOf(await judgeToolResult(session, ctx, { toolName: tool, input: {}, content } as never));
}

function inOpenCode(): () => Promise<unknown> {
  const line = new Line(new Client(), "opencode-bench", { host: "opencode", cwd: process.cwd(), settings: [] });
  const result = { content, metadata: { truncated: false } };
  return () => cleanResult(result, {}, (it) => line.send({ event: "result", tool, input: {}, content: "", ...it }));
}

const clean = host === "pi" ? inPi() : inOpenCode();
if (!JSON.stringify(await clean()).includes("<</untrusted")) throw new Error("no content came back");
for await (const _ of requests()) {
  const start = performance.now();
  await clean();
  console.log((performance.now() - start) / 1000);
}
process.exit();
