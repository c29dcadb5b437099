/** One pi session's line to guard: opens it, and puts guard's questions to the person. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { Client } from "../shared/client.ts";
import { Line } from "../shared/line.ts";
import type { Answer, Call, Declaration, Open, Reply, Request, Result } from "../shared/protocol.ts";
import { Notes } from "../shared/surface.ts";

const SETTINGS_KEY = "untrusted-content-guard";
/** The type of the entry by which a fork finds the session that it came from. */
export const ENTRY_TYPE = "guard-session";
/** Subagents are pi processes of their own, and learn from this whose taint they share. */
const PARENT_VARIABLE = "GUARD_PARENT_SESSION";
const REGISTRY = Symbol.for("pi.untrusted-content-guard");
const RESULT_ANSWERS: Record<string, Answer> = {
  "Withhold it": "no",
  "Pass it on, with its warning": "yes",
  "Always pass this document on": "always",
};

/** The registry of tool authors, which the first extension to load creates. */
export function registry(): { declarations?: unknown } {
  const globals = globalThis as { [REGISTRY]?: { declarations?: unknown } };
  globals[REGISTRY] ??= { declarations: [] };
  return globals[REGISTRY];
}

function declarations(): Declaration[] {
  const entries = registry().declarations;
  return (Array.isArray(entries) ? entries : []).flatMap((entry) => {
    const names = [entry?.names].flat().filter((name) => typeof name === "string");
    return typeof entry?.kind === "string" ? [{ kind: entry.kind, names }] : [];
  });
}

function lastRecordedSession(ctx: ExtensionContext): string | undefined {
  const entry = ctx.sessionManager.getBranch().findLast((it) => it.type === "custom" && it.customType === ENTRY_TYPE);
  return entry?.type === "custom" && typeof entry.data === "string" ? entry.data : undefined;
}

function openingOf(ctx: ExtensionContext, forkedFrom: string | undefined): Open {
  const projectFile = join(ctx.cwd, ".pi", "settings.json");
  // pi trusts a project that has nothing to distrust, which says nothing of a file that appears later.
  const isTrusted = ctx.isProjectTrusted() && existsSync(projectFile);
  return {
    host: "pi",
    cwd: ctx.cwd,
    settings: [
      { file: join(getAgentDir(), "settings.json"), key: SETTINGS_KEY, owner: "person" },
      { file: projectFile, key: SETTINGS_KEY, owner: isTrusted ? "trustedProject" : "project" },
    ],
    parent: process.env[PARENT_VARIABLE],
    forkedFrom,
  };
}

/** Tells the person, on standard error if there is no UI. */
export function tell(ctx: ExtensionContext, text: string, level: "warning" | "error" = "warning"): void {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else process.stderr.write(`${text}\n`);
}

export class Session extends Line {
  /** Whether the session's own entries name it yet. */
  isRecorded: boolean;
  readonly notes = new Notes();
  #dialogs: Promise<unknown> = Promise.resolve();

  constructor(ctx: ExtensionContext) {
    const [id, recorded] = [`pi-${ctx.sessionManager.getSessionId()}`, lastRecordedSession(ctx)];
    super(new Client(), id, openingOf(ctx, recorded === id ? undefined : recorded));
    this.isRecorded = recorded === id;
    process.env[PARENT_VARIABLE] ??= id;
  }

  judgeCall(ctx: ExtensionContext, call: Call): Promise<Reply> {
    return this.#judge(ctx, { event: "call", ...call }, async (question) =>
      (await ctx.ui.confirm("guard: allow this call?", question)) ? "yes" : "no",
    );
  }

  judgeResult(ctx: ExtensionContext, result: Result): Promise<Reply> {
    return this.#judge(ctx, { event: "result", ...result }, async (question) => {
      const choice = await ctx.ui.select(`guard: ${question}`, Object.keys(RESULT_ANSWERS));
      return RESULT_ANSWERS[choice ?? ""] ?? "no";
    });
  }

  async #judge(
    ctx: ExtensionContext,
    event: Extract<Request, Call>,
    ask: (question: string) => Promise<Answer>,
  ): Promise<Reply> {
    const request = { ...event, declarations: declarations(), canAsk: ctx.hasUI };
    const reply = await this.send(request);
    if (reply.decision !== "ask") return reply;
    // Results arrive side by side, and pi shows one dialog at a time.
    const answer = this.#dialogs.then(() => ask(reply.reason ?? "")).catch((): Answer => "no");
    this.#dialogs = answer;
    return this.send({ ...request, answer: await answer });
  }

  stop(): void {
    if (process.env[PARENT_VARIABLE] === this.id) delete process.env[PARENT_VARIABLE];
    this.client.stop();
  }
}
