/** Puts guard's questions to the person, through OpenCode's permissions. */

import { createHash, randomUUID } from "node:crypto";
import type { PermissionEvaluation } from "@opencode/plugin/promise/permission";
import type { Result } from "../shared/protocol.ts";
import { field, strings } from "../shared/values.ts";
import { isAutoApproved } from "./auto-approval.ts";
import { type Context, lastTransform, type Where } from "./host.ts";

/** The action of a question about content. It is that of the plugin before guard, so that users' rules for it hold. */
export const CONTENT = "prompt-blocker.content";
/** The action of the gate's question. */
export const CALL = "guard.call";
/** The argument that names what a tool gave. Any other result goes by the name of its tool. */
const NAMED_BY = new Map(Object.entries({ read: "path", webfetch: "url" }));
const OWN_ACTIONS = /^(prompt-blocker|guard\.)/;
/** How `opencode run` rejects every question. */
const UNATTENDED = "This non-interactive run cannot ask";

/** `feedback` is what the person wrote with their no. */
export type Outcome = { answer: "yes" | "no" | "nobody"; feedback?: string | undefined };

type Assertion = { action: string; resources: string[]; save?: string[] };

/** What OpenCode threw, and each error inside it. */
export function causes(error: unknown): unknown[] {
  return error === undefined || error === null ? [] : [error, ...causes(field(error, "error"))];
}

export class Permissions {
  readonly #ctx: Context;
  /** What to do when OpenCode evaluates each open assertion. */
  readonly #open = new Map<unknown, (event: PermissionEvaluation) => void>();
  readonly #addRules: () => Promise<void>;

  constructor(ctx: Context) {
    this.#ctx = ctx;
    // An agent's rule for `*` would answer in the person's place. Only rules that name guard's actions do that.
    this.#addRules = lastTransform(ctx.agent.transform, (agents) => {
      for (const { id } of agents.list()) {
        agents.update(id, ({ permissions }) => {
          const asks = [CONTENT, CALL].map((action) => ({ action, resource: "*", effect: "ask" as const }));
          permissions.push(...asks, ...permissions.filter((rule) => OWN_ACTIONS.test(rule.action)));
        });
      }
    });
  }

  evaluate(event: PermissionEvaluation): void {
    this.#open.get(event.metadata?.guard)?.(event);
  }

  /** No rule says yes to a call: the question comes of the taint, which a rule knows nothing of. */
  async askAboutCall(where: Where, tool: string, question: string): Promise<Outcome> {
    await this.#addRules();
    return this.#ask(where, { action: CALL, resources: [tool] }, question, "ask");
  }

  /** Rules go by the name of a file, page or tool. "Always" is saved with a digest, and so covers one document. */
  async askAboutResult(where: Where, result: Result, question: string): Promise<Outcome> {
    await this.#addRules();
    const [name = result.tool] = strings(field(result.input, NAMED_BY.get(result.tool) ?? ""));
    let isAllowed = false;
    const byRule = await this.#assert(where, { action: CONTENT, resources: [name] }, (event) => {
      isAllowed = event.effect === "allow";
      if (event.effect === "ask") event.effect = "allow";
    });
    if (isAllowed || byRule.answer !== "yes") return byRule;
    const digest = createHash("sha256")
      .update(JSON.stringify([result.content, result.structured]))
      .digest("hex");
    const document = [`${name} sha256:${digest.slice(0, 32)}`];
    return this.#ask(where, { action: CONTENT, resources: document, save: document }, question);
  }

  async #ask(where: Where, assertion: Assertion, question: string, effect?: "ask"): Promise<Outcome> {
    const isAutomatic = await isAutoApproved(this.#ctx.location.directory);
    return this.#assert(where, assertion, (event) => {
      if (event.effect !== "deny") event.effect = effect ?? event.effect;
      if (event.effect === "ask" && isAutomatic) event.effect = "deny";
      event.message = question;
    });
  }

  async #assert(
    { sessionID, agent, messageID, id }: Where,
    assertion: Assertion,
    onEvaluate: (event: PermissionEvaluation) => void,
  ): Promise<Outcome> {
    const guard = randomUUID();
    const source = messageID && id ? { source: { type: "tool" as const, messageID, id } } : {};
    this.#open.set(guard, onEvaluate);
    try {
      await this.#ctx.permission.assert({ sessionID, agent, ...source, ...assertion, metadata: { guard } });
      return { answer: "yes" };
    } catch (error) {
      const cause = causes(error).at(-1);
      const [feedback] = strings(field(cause, "feedback"));
      const isUnasked = field(cause, "_tag") === "Permission.BlockedError" || feedback?.startsWith(UNATTENDED);
      return isUnasked ? { answer: "nobody" } : { answer: "no", feedback };
    } finally {
      this.#open.delete(guard);
    }
  }
}
