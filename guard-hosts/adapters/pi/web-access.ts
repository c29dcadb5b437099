/**
 * pi-web-access turns a page into Markdown before any hook sees it, and with the styles goes all that tells hidden text
 * from visible. So pages are asked for in its raw mode, whose `structuredContent` has no length limit.
 */

import type { ExtensionAPI, ExtensionContext, ToolCallEvent, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import type { Reply } from "../shared/protocol.ts";
import { field, textOf } from "../shared/values.ts";
import type { Patch } from "./results.ts";
import type { Session } from "./session.ts";

const TOOL = "fetch_content";
/** What pi-web-access reads in ways of its own, and raw mode would refuse or spoil. */
const OWN_HOSTS = /^(www\.|m\.|gist\.)?(github\.com|youtube\.com|youtu\.be)$/;
const OWN_PATHS = /\.(png|jpe?g|gif|webp|mp4|mov|webm)$/i;
const REFUSED = "Unsupported content type in raw mode";
const RETRY = "This is no web page. Call the tool again with this URL alone, and it will be read in its own way.";
/** Raw mode refuses these, and for a page they mean nothing. */
const UNUSED_ARGUMENTS = ["prompt", "model", "forceClone"];
/** guard keeps what is longer in a file, and says where. */
const SHOWN_BYTES = { markdown: 256 << 10, source: 50 << 10 };

interface Fetched {
  url: string;
  content: string;
  error: string | null;
  mimeType?: string;
  status?: number;
}

export class WebAccess {
  readonly #pi: ExtensionAPI;
  /** The calls that were switched to raw mode. */
  readonly #switched = new Set<string>();
  readonly #notPages = new Set<string>();

  constructor(pi: ExtensionAPI) {
    this.#pi = pi;
  }

  /** Switches a call for pages to raw mode. */
  askForSource(event: ToolCallEvent): void {
    const input: Record<string, unknown> = event.input;
    const isPlain = (input.mode ?? "readable") === "readable" && !input.timestamp && !(Number(input.frames) > 1);
    if (event.toolName !== TOOL || !isPlain || ![input.urls, input.url].flat().some((url) => this.#isPage(url))) return;
    const mode = field(field(this.#pi.getAllTools().find((it) => it.name === TOOL)?.parameters, "properties"), "mode");
    if (!JSON.stringify(mode ?? null).includes('"raw"')) return;
    for (const name of UNUSED_ARGUMENTS) delete input[name];
    input.mode = "raw";
    this.#switched.add(event.toolCallId);
  }

  #isPage(spelling: unknown): boolean {
    const url = typeof spelling === "string" && !this.#notPages.has(spelling.trim()) ? URL.parse(spelling) : null;
    return !!url?.protocol.startsWith("http") && !OWN_HOSTS.test(url.hostname) && !OWN_PATHS.test(url.pathname);
  }

  /** The pages of a raw result, each cleaned whole. The id under which the tool stored their sources is left out. */
  async clean(session: Session, ctx: ExtensionContext, event: ToolResultEvent): Promise<[Patch, Reply[]] | undefined> {
    const form = this.#switched.delete(event.toolCallId) ? "markdown" : "source";
    const pages = field(event.structuredContent, "urls");
    if (event.toolName !== TOOL || event.input.mode !== "raw" || !Array.isArray(pages)) return undefined;
    const [texts, urls, replies] = [[] as string[], [] as Record<string, string | number | null>[], [] as Reply[]];
    for (const { url, content, error, mimeType, status } of pages as Fetched[]) {
      const isRefused = form === "markdown" && !!error?.startsWith(REFUSED);
      const reply = await session.judgeResult(ctx, {
        tool: TOOL,
        input: event.input,
        content: error ? `Error: ${error}` : content,
        contentType: error ? "text/plain" : mimeType,
        url,
        form,
        sheets: !event.input.proxy,
        fetchDocument: isRefused && !event.input.proxy,
        wrap: event.parentToolCallId === undefined,
        showBytes: SHOWN_BYTES[form],
      });
      const isNoPage = isRefused && !reply.document;
      if (isNoPage) this.#notPages.add(url);
      const text = isNoPage ? RETRY : textOf(reply);
      const heading = [
        pages.length > 1 && `URL ${texts.length + 1}:\n`,
        !!status && status >= 400 && `HTTP ${status}\n`,
      ];
      const hasFailed = (!!error && !reply.document) || reply.decision !== "allow";
      texts.push(heading.filter(Boolean).join("") + text);
      urls.push({
        url,
        title: "",
        content: hasFailed ? "" : text,
        error: hasFailed ? text : null,
        status: status ?? 0,
      });
      replies.push(reply);
    }
    const content = [{ type: "text" as const, text: texts.join("\n\n") }];
    return [{ content, structuredContent: { responseId: null, urls }, isError: urls.every((it) => it.error) }, replies];
  }
}
