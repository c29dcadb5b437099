/** Gates tool calls and cleans their results, those inside a script too. */

import type { PermissionEvaluation } from "@opencode/plugin/promise/permission";
import type { Reply, Result } from "../shared/protocol.ts";
import { field, strings, textOf } from "../shared/values.ts";
import type { CallEvent, ResultEvent, ToolResult, Where } from "./host.ts";
import { blockOf, partsOf, passedParts } from "./parts.ts";
import { causes } from "./permissions.ts";
import { cleanPage, pageOf } from "./read.ts";
import { REVIEWER, refusalOfReviewer } from "./reviewer.ts";
import type { Sessions } from "./sessions.ts";
import { savedFiles } from "./shell.ts";

const SCRIPT = "execute";
const FETCH = "webfetch";
/** OpenCode's own limit, which would take the closing delimiter away with the rest. */
const SHOWN_BYTES = 50 << 10;
/** How `webfetch` refuses a PDF or an Office file. */
const REFUSED = /^Unsupported fetched file content type/;
const FORMS = { markdown: "markdown", text: "text", html: "source" } as const;

/** A script that is running. The calls inside it have its id. */
interface Script {
  notices: Set<string>;
  hasFetched: boolean;
}

type Judge = (result: Partial<Result>) => Promise<Reply>;

function keyOf({ sessionID, messageID, id }: Where): string {
  return `${sessionID} ${messageID} ${id}`;
}

export class Tools {
  readonly #sessions: Sessions;
  readonly #scripts = new Map<string, Script>();
  /** The `webfetch` calls that are running, each with the input that the model gave it. */
  readonly #fetches = new Map<string, unknown>();

  constructor(sessions: Sessions) {
    this.#sessions = sessions;
  }

  /** Throws to stop the call. */
  async before(event: CallEvent): Promise<void> {
    const { tool, input } = event;
    const refusal = refusalOfReviewer(event.agent, tool);
    if (refusal) throw new Error(refusal);
    const reply = await this.#sessions.judgeCall(event, { tool, input });
    if (reply.decision !== "allow") throw new Error(reply.reason);
    if (tool === SCRIPT) this.#scripts.set(keyOf(event), { notices: new Set(), hasFetched: false });
    if (tool !== FETCH) return;
    this.#fetches.set(keyOf(event), input);
    // OpenCode's Markdown has lost the styles, and with them all that tells hidden text from visible.
    if (reply.class !== "exempt") event.input = { ...(input as object), format: "html" };
  }

  /** A script's `fetch` fires no tool hook. It only asks for the permission of `webfetch`, and shows no headers. */
  async evaluate(event: PermissionEvaluation): Promise<void> {
    const where = { sessionID: event.sessionID, agent: event.agent, ...event.source };
    if (event.action !== FETCH || event.effect === "deny" || this.#fetches.has(keyOf(where))) return;
    const script = this.#scripts.get(keyOf(where));
    const sent = script ? { method: event.metadata?.method, headers: "not shown to guard" } : {};
    const reply = await this.#sessions.judgeCall(where, { tool: FETCH, input: { url: event.resources[0], ...sent } });
    if (reply.decision !== "allow") [event.effect, event.message] = ["deny", textOf(reply)];
    else if (script) script.hasFetched = true;
  }

  /** If this throws, OpenCode withholds the result. */
  async after(event: ResultEvent): Promise<void> {
    const [key, { tool }] = [keyOf(event), event];
    const [script, input] = [this.#scripts.get(key), this.#fetches.get(key) ?? event.input];
    this.#fetches.delete(key);
    const [own, outer] = tool === SCRIPT ? [script, undefined] : [undefined, script];
    if (own) this.#scripts.delete(key);
    const judge: Judge = async (result) => {
      // A script reads a nested result, and the script's own result gets the delimiters.
      const common = { tool, input, content: "", wrap: !outer, untrusted: !!own?.hasFetched };
      const reply = await this.#sessions.judgeResult(event, { ...common, ...result });
      if (reply.notice) outer?.notices.add(reply.notice);
      return reply;
    };
    if (event.status === "error") return cleanError(event, judge);
    const page = tool === "read" ? pageOf(event.result) : undefined;
    const result = page
      ? await cleanPage(event.result, page, { folder: this.#sessions.folder.open.cwd, input }, judge)
      : await cleanResult(event.result, { ...originOf(event.tool, input, event.result), isNested: !!outer }, judge);
    const notices = [...(own?.notices ?? [])].join("\n");
    event.result = notices ? { ...result, content: [...partsOf(result), { type: "text", text: notices }] } : result;
  }
}

/** What one of OpenCode's own tools says about where its result came from. */
function originOf(tool: string, input: unknown, { output }: ToolResult): Partial<Result> {
  if (tool === "shell") return { savedTo: strings(field(output, "output")).flatMap(savedFiles) };
  if (tool === "subagent")
    return { report: field(input, "agent") === REVIEWER && field(output, "status") !== "running" };
  if (tool !== FETCH) return {};
  const [contentType = "", url = ""] = strings(field(output, "contentType"), field(output, "url"));
  if (!/html/i.test(contentType)) return { contentType, url };
  const asked = (field(input, "format") ?? "markdown") as keyof typeof FORMS;
  return field(output, "format") === "html" ? { contentType, url, form: FORMS[asked], sheets: true } : { url };
}

/** The model gets a result's `content`, and a script gets its `output`. */
export async function cleanResult(
  result: ToolResult,
  { isNested, ...origin }: Partial<Result> & { isNested?: boolean },
  judge: Judge,
): Promise<ToolResult> {
  const parts = partsOf(result);
  const sent = parts.map(blockOf);
  const isCutHere = !isNested && result.metadata?.truncated === undefined;
  const showBytes = isCutHere ? SHOWN_BYTES : undefined;
  const reply = await judge({ ...origin, content: sent.length > 0 ? sent : "", structured: result.output, showBytes });
  if (reply.class === "exempt") return result;
  const content = passedParts(reply, parts, sent);
  if (reply.decision !== "allow") return { content };
  const metadata = isCutHere ? { ...result.metadata, truncated: false } : result.metadata;
  return {
    content,
    ...(metadata && { metadata }),
    ...(result.output !== undefined && { output: reply.structured ?? null }),
  };
}

/** The model gets the message of the innermost error that has one. */
async function cleanError(event: Extract<ResultEvent, { status: "error" }>, judge: Judge): Promise<void> {
  const errors = causes(event.error);
  // These are the person's words, and OpenCode ends the turn by them.
  if (String(field(errors.at(-1), "_tag")).startsWith("Permission.")) return;
  const messages = strings(...errors.map((error) => field(error, "message") ?? String(error)));
  const content = messages.findLast(Boolean) ?? "";
  const message = textOf(await judge({ content, fetchDocument: event.tool === FETCH && REFUSED.test(content) }));
  const ToolError = event.error.constructor as new (fields: { message: string }) => typeof event.error;
  if (message !== content) event.error = new ToolError({ message });
}
