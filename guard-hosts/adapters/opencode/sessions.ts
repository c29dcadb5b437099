/** The sessions of one OpenCode folder, on one child: opens each, and has its calls and results judged. */

import { Client, failure } from "../shared/client.ts";
import { Line } from "../shared/line.ts";
import type { Call, Open, Reply, Request, Result } from "../shared/protocol.ts";
import type { Context, Where } from "./host.ts";
import type { Outcome, Permissions } from "./permissions.ts";

export class Sessions {
  /** The line for what belongs to the folder, and to no session. */
  readonly folder: Line;
  readonly #ctx: Context;
  readonly #permissions: Permissions;
  readonly #client = new Client();
  readonly #lines = new Map<string, Line>();
  /** When each session last called its model, until it is seen to be idle. */
  readonly #atWork = new Map<string, number>();

  constructor(ctx: Context, permissions: Permissions) {
    [this.#ctx, this.#permissions] = [ctx, permissions];
    // `ctx.options` may be a project's. guard reads the person's own from OpenCode's global file.
    const open: Open = {
      host: "opencode",
      cwd: ctx.location.directory,
      settings: [{ values: ctx.options, owner: "project" }],
    };
    this.folder = new Line(this.#client, "opencode", open);
  }

  async line(sessionID: string): Promise<Line> {
    const known = this.#lines.get(sessionID);
    if (known) return known;
    const { parentID, fork } = await this.#ctx.session.get({ sessionID });
    const parent = parentID === undefined ? undefined : await this.line(parentID);
    const open = parent
      ? { ...parent.open, parent: rootOf(parent), forkedFrom: undefined }
      : { ...this.folder.open, forkedFrom: fork && `opencode-${fork.sessionID}` };
    const line = this.#lines.get(sessionID) ?? new Line(this.#client, `opencode-${sessionID}`, open);
    this.#lines.set(sessionID, line);
    return line;
  }

  noteModelCall(sessionID: string): void {
    this.#atWork.set(sessionID, Date.now());
  }

  /** Whether the session is at work, or a subagent that shares its taint is. */
  async isAtWork(line: Line): Promise<boolean> {
    for (const [sessionID, since] of this.#atWork) {
      const other = this.#lines.get(sessionID);
      if (!other || rootOf(other) !== rootOf(line)) continue;
      const session = await this.#ctx.session.get({ sessionID }).catch(() => undefined);
      if (session && Number(session.time.idle ?? 0) < since) return true;
      this.#atWork.delete(sessionID);
    }
    return false;
  }

  judgeCall(where: Where, call: Call): Promise<Reply> {
    const ask = (question: string) => this.#permissions.askAboutCall(where, call.tool, question);
    return this.#judge(where, { event: "call", ...call }, ask);
  }

  judgeResult(where: Where, result: Result): Promise<Reply> {
    const ask = (question: string) => this.#permissions.askAboutResult(where, result, question);
    return this.#judge(where, { event: "result", ...result }, ask);
  }

  async #judge(
    where: Where,
    request: Extract<Request, Call>,
    ask: (question: string) => Promise<Outcome>,
  ): Promise<Reply> {
    try {
      const line = await this.line(where.sessionID);
      const question = await line.send(request);
      if (question.decision !== "ask") return question;
      const { answer, feedback } = await ask(question.reason ?? "");
      const reply = await line.send(answer === "nobody" ? { ...request, canAsk: false } : { ...request, answer });
      return feedback ? { ...reply, reason: `${reply.reason} They said: ${feedback}` } : reply;
    } catch (error) {
      return failure(error);
    }
  }

  stop(): void {
    this.#client.stop();
  }
}

/** The session whose taint `line` shares. */
function rootOf(line: Line): string {
  return line.open.parent ?? line.id;
}
