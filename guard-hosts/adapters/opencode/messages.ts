/**
 * Content that reaches the model without passing a tool hook: attachments, background work, the person's commands.
 * OpenCode keeps it raw, so it is replaced before every model call, and judged only the first time.
 */

import { fileURLToPath } from "node:url";
import type { SessionRequest } from "@opencode/plugin/promise/session";
import type { Reply, Result } from "../shared/protocol.ts";
import { field, strings, textOf } from "../shared/values.ts";
import { isNote } from "./commands.ts";
import type { Context, Where } from "./host.ts";
import { binaryBlock, passedParts } from "./parts.ts";
import { REVIEWER } from "./reviewer.ts";
import type { Rules } from "./rules.ts";
import type { Sessions } from "./sessions.ts";
import { savedFiles } from "./shell.ts";

type Message = SessionRequest["messages"][number];
type Part = Message["content"][number];
type Judge = (result: Result) => Promise<Reply>;

/** In each of these, the match is OpenCode's heading, and all that follows is scanned. */
const SHELLS = [
  /^(?:The following shell command was executed by the user:\n)?<shell [^\n]*? command="([\s\S]*?)">\n/,
  /^The following shell command was executed by the user:\n\nCommand:\n([\s\S]*?)\n\nOutput:\n/,
];
const SUBAGENT = /^<subagent sessionID="([^"]*)"[^\n]*\n/;
const ATTACHMENT = /^\n\nAttached (?:file|directory): [^\n]*\n(?:Description: [^\n]*\n)?\n/;
/** A compaction copies the latest messages into its checkpoint as they are stored, which for these is raw. */
const CHECKPOINT = /^<conversation-checkpoint>[\s\S]*?\n(?=\[(?:Synthetic context|Shell)\]: )/;
const CLOSER = /\n<\/(?:shell|subagent)>$/;
/** The start of one of guard's own lines, which would look forged in a second scan. */
const OWN_LINE = /^((?:\[Tool (?:result|error)\]: )?)(?:\[(guard)\]|<<(\/?untrusted)\b)/gm;

export class Messages {
  readonly #ctx: Context;
  readonly #sessions: Sessions;
  readonly #rules: Rules;
  readonly #judged = new Map<string, Promise<Reply>>();

  constructor(ctx: Context, sessions: Sessions, rules: Rules) {
    [this.#ctx, this.#sessions, this.#rules] = [ctx, sessions, rules];
  }

  async clean(where: Where, messages: Message[]): Promise<Message[]> {
    const cleaned = [];
    for (const message of messages) {
      if (message.role !== "user" && message.role !== "system") cleaned.push(message);
      else if (!isNote(message)) cleaned.push(await this.#cleanMessage(where, message));
    }
    return cleaned;
  }

  async #cleanMessage(where: Where, message: Message): Promise<Message> {
    const content: Part[] = [];
    for (const [index, part] of message.content.entries()) {
      const judge: Judge = (result) => this.#judge(where, `${message.id} ${index}`, result);
      if (message.role === "user" && part.type === "media") content.push(...(await cleanMedia(part, judge)));
      else if (part.type !== "text") content.push(part);
      else if (message.role === "system")
        content.push({ ...part, text: await this.#rules.cleanUpdate(where, part.text) });
      else content.push({ ...part, text: await this.#cleanText(where, part, judge) });
    }
    return Object.assign(Object.create(Object.getPrototypeOf(message)), message, { content });
  }

  async #cleanText(where: Where, { text, metadata }: Extract<Part, { type: "text" }>, judge: Judge): Promise<string> {
    const cleanAfter = async (heading: string, result: Omit<Result, "content">, closer = "") => {
      const content = text.slice(heading.length, text.length - closer.length);
      return heading + textOf(await judge({ ...result, content })) + closer;
    };
    if (metadata?.attachment) {
      const input = inputOf(field(metadata.attachment, "source"), field(metadata.attachment, "name"));
      return cleanAfter(ATTACHMENT.exec(text)?.[0] ?? "", { tool: "read", input });
    }
    const [heading, command] = SHELLS.map((it) => it.exec(text)).find(Boolean) ?? [];
    const closer = CLOSER.exec(text)?.[0];
    if (heading) return cleanAfter(heading, { tool: "shell", input: { command }, savedTo: savedFiles(text) }, closer);
    const [tag, sessionID = ""] = SUBAGENT.exec(text) ?? [];
    if (tag) {
      const child = await this.#ctx.session.get({ sessionID }).catch(() => undefined);
      return cleanAfter(tag, { tool: "subagent", input: {}, report: child?.agent === REVIEWER }, closer);
    }
    const [summary] = CHECKPOINT.exec(text) ?? [];
    if (!summary) return this.#rules.cleanFiles(where, text);
    const content = text.slice(summary.length).replace(OWN_LINE, "$1($2$3)");
    return summary + textOf(await judge({ tool: "message:checkpoint", input: {}, content }));
  }

  async #judge(where: Where, part: string, result: Result): Promise<Reply> {
    const key = `${where.sessionID} ${part}`;
    const judged = this.#judged.get(key) ?? this.#sessions.judgeResult(where, result);
    this.#judged.set(key, judged);
    if ((await judged).error) this.#judged.delete(key);
    return judged;
  }
}

/** The arguments of the read that would give an attached file. */
function inputOf(source: unknown, name: unknown): object {
  const url = URL.parse(String(field(source, "uri")));
  if (url?.protocol !== "file:") return { path: strings(name)[0] };
  return { path: fileURLToPath(url), offset: Number(url.searchParams.get("start") ?? 1) };
}

async function cleanMedia(part: Extract<Part, { type: "media" }>, judge: Judge): Promise<Part[]> {
  const sent = [binaryBlock(part.media.mediaType, part.media.inline()?.base64 ?? "")];
  const reply = await judge({ tool: "read", input: { path: part.filename }, content: sent });
  return passedParts(reply, [part], sent);
}
