/** `/guard` and `/guard-clear`. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { clearCommand, DESCRIPTIONS, guardCommand, type Shown } from "../shared/commands.ts";
import { textOf } from "../shared/values.ts";
import type { Session } from "./session.ts";

const PROBE = "probe ";

function show(ctx: ExtensionContext, { text, isError }: Shown): void {
  ctx.ui.notify(text, isError ? "error" : "info");
}

/** `guard-cli doctor` looks at what the model would get of a page. */
async function probe(session: Session, ctx: ExtensionContext, content: string): Promise<Shown> {
  const reply = await session.judgeResult(ctx, { tool: "guard_doctor", input: {}, content });
  return { text: `guard probe: ${textOf(reply)}`, isError: !!reply.error };
}

export function registerCommands(pi: ExtensionAPI, sessionOf: (ctx: ExtensionContext) => Session): void {
  pi.registerCommand("guard", {
    description: DESCRIPTIONS.guard,
    async handler(words, ctx) {
      const session = sessionOf(ctx);
      const isProbe = words.startsWith(PROBE);
      const { all } = session.notes;
      show(ctx, await (isProbe ? probe(session, ctx, words.slice(PROBE.length)) : guardCommand(session, words, all)));
    },
  });
  pi.registerCommand("guard-clear", {
    description: DESCRIPTIONS.clear,
    handler: async (_words, ctx) => show(ctx, await clearCommand(sessionOf(ctx))),
  });
}
