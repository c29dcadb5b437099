/** Content that reaches the model without passing `tool_result`: attachments, `!` commands, extensions' messages. */

import type { ContextEvent, ExtensionContext, InputEvent, InputEventResult } from "@earendil-works/pi-coding-agent";
import { withCleanFiles, withoutFiles } from "../shared/prompt.ts";
import type { Reply, Result } from "../shared/protocol.ts";
import { field, textOf } from "../shared/values.ts";
import { blocksOf } from "./results.ts";
import type { Session } from "./session.ts";

type Message = ContextEvent["messages"][number];

/** Tells guard of a prompt, and cleans the files and images in it. */
export async function cleanInput(
  session: Session,
  ctx: ExtensionContext,
  event: InputEvent,
): Promise<InputEventResult> {
  const [byPerson, midRun] = [event.source !== "extension", event.streamingBehavior !== undefined];
  const reply = await session.send({ event: "prompt", text: event.text, byPerson, midRun });
  if (reply.error) return withoutAttachments(event, textOf(reply));
  if (!reply.parts && !event.images?.length) return { action: "continue" };
  let text = await withCleanFiles(event.text, reply, (file) => session.judgeResult(ctx, file));
  if (!event.images?.length) return { action: "transform", text };
  const blocks = blocksOf(
    await session.judgeResult(ctx, { tool: "message:attachment", input: {}, content: event.images }),
  );
  text += blocks.map((block) => (block.type === "text" ? `\n${block.text}` : "")).join("");
  return { action: "transform", text, images: blocks.filter((block) => block.type === "image") };
}

/** The person's words alone, for when guard cannot scan the rest. */
export function withoutAttachments(event: InputEvent, reason: string): InputEventResult {
  const text = withoutFiles(event.text, reason) + (event.images?.length ? `\n${reason}` : "");
  return { action: "transform", text, images: [] };
}

/** What a message brings from outside, if anything. */
function resultOf(message: Message): Result | undefined {
  if (message.role === "bashExecution" && !message.excludeFromContext) {
    const { command, output, fullOutputPath } = message;
    return { tool: "bash", input: { command }, content: output, savedTo: fullOutputPath ? [fullOutputPath] : [] };
  }
  if (message.role !== "custom") return undefined;
  const untrusted = field(message.details, "untrusted") === true;
  return { tool: `message:${message.customType}`, input: {}, content: message.content, untrusted };
}

/** A copy of `message` with what guard passed in place of its content. */
export function replaced(message: Message, reply: Reply): Message {
  if (!resultOf(message)) return message;
  if (message.role === "bashExecution") return { ...message, output: textOf(reply) };
  return message.role === "custom" ? { ...message, content: blocksOf(reply) } : message;
}

/** pi keeps these messages raw, so they are replaced before every model call, and judged only the first time. */
export class Messages {
  readonly #judged = new Map<string, Reply>();

  async clean(session: Session, ctx: ExtensionContext, messages: Message[]): Promise<Message[]> {
    const cleaned = [];
    for (const message of messages) {
      const result = resultOf(message);
      cleaned.push(result ? replaced(message, await this.#judge(session, ctx, result, message.timestamp)) : message);
    }
    return cleaned;
  }

  async #judge(session: Session, ctx: ExtensionContext, result: Result, time: number): Promise<Reply> {
    const key = JSON.stringify([time, result]);
    const reply = this.#judged.get(key) ?? (await session.judgeResult(ctx, result));
    if (!reply.error) this.#judged.set(key, reply);
    return reply;
  }
}
