/** `/guard` and `/guard-clear`. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Reply } from "../shared/protocol.ts";
import { textOf } from "./results.ts";
import type { Session } from "./session.ts";

const USAGE = "/guard settings, /guard log, /guard mode NAME (for this session), /guard-clear";
const RECENT = 5;

function show(ctx: ExtensionContext, reply: Reply, lines: (string | undefined)[]): void {
  ctx.ui.notify(reply.error ? `guard: ${reply.error}` : lines.join("\n"), reply.error ? "error" : "info");
}

async function guard(session: Session, ctx: ExtensionContext, line: string): Promise<void> {
  const [word = "", ...rest] = line.trim().split(/\s+/);
  // `guard-cli doctor` looks at what the model would get of a page.
  if (word === "probe") {
    const reply = await session.judgeResult(ctx, { tool: "guard_doctor", input: {}, content: rest.join(" ") });
    return ctx.ui.notify(`guard probe: ${textOf(reply)}`, reply.error ? "error" : "info");
  }
  const changed = word === "mode" && rest[0] ? await session.setMode(rest[0]) : undefined;
  const status = changed?.error ? changed : await session.send({ event: "status" });
  const log = status.log?.length ? status.log : ["Nothing has been found or stopped yet."];
  const settings = Object.entries(status.settings ?? {}).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const details: Record<string, string[]> = { settings, log, mode: [], "": [...log.slice(-RECENT), USAGE] };
  show(ctx, status, [status.text, ...(Object.hasOwn(details, word) ? (details[word] ?? []) : [USAGE])]);
}

export function registerCommands(pi: ExtensionAPI, sessionOf: (ctx: ExtensionContext) => Session): void {
  pi.registerCommand("guard", {
    description: "Show guard's mode, settings and recent findings, or choose a mode",
    handler: (line, ctx) => guard(sessionOf(ctx), ctx, line),
  });
  pi.registerCommand("guard-clear", {
    description: "Clear the taint of untrusted content, so that guard stops asking",
    handler: async (_line, ctx) => {
      const reply = await sessionOf(ctx).send({ event: "clear" });
      show(ctx, reply, [reply.text]);
    },
  });
}
