/** Runs the real pi, with guard installed by `guard-cli install`. */

import assert from "node:assert/strict";
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { ADAPTERS, BINARY, type Step, type ToolCall, World } from "../world.ts";

export const WEB_ACCESS = join(ADAPTERS, "node_modules/pi-web-access");

export const bash = (command: string): ToolCall => ["bash", { command }];
export const inbox = (file = "mail.html"): ToolCall => ["read_inbox", { name: file }];

interface RpcLine {
  type: string;
  id?: string;
  method?: string;
  title?: string;
  message?: string;
  options?: string[];
  data?: { sessionFile?: string };
}

export class Pi extends World {
  /** With `settings` of null, guard is not installed. */
  static async create(t: TestContext, settings: object | null = {}): Promise<Pi> {
    const world = new Pi();
    await world.start(t);
    Object.assign(world.env, { PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1" });
    const models = [{ id: "m", input: ["text", "image"], contextWindow: 1_000_000 }];
    const mock = { baseUrl: `${world.origin}/v1`, api: "openai-completions", apiKey: "x", models };
    world.file("../.pi/agent/models.json", JSON.stringify({ providers: { mock } }));
    world.file(
      "../.pi/agent/settings.json",
      JSON.stringify({ compaction: { keepRecentTokens: 1 }, "untrusted-content-guard": settings }),
    );
    if (settings) assert.equal((await world.exec(BINARY, ["install", "pi"])).status, 0);
    return world;
  }

  /** Adds the server `m`. */
  addMcp(more: object = {}, exposure = "codemode"): void {
    const [command, ...args] = this.mcpServer(more);
    this.file("../.pi/agent/mcp.json", JSON.stringify({ mcpServers: { m: { command, args, exposure } } }));
  }

  /** Runs one prompt with no UI, and gives the tool results that the model received. */
  async run(steps: Step[], args: string[] = [], prompt = "Go."): Promise<string[]> {
    this.script(steps);
    const { status, output } = await this.exec("pi", [...piArguments(args), "-p", prompt]);
    assert.equal(status, 0, output);
    assert.ok(this.isScriptOver, output);
    return this.received("tool");
  }
}

function piArguments(args: string[]): string[] {
  return ["--model", "mock/m", "-e", join(import.meta.dirname, "tools.ts"), ...args];
}

/** A pi with a UI, driven over RPC. */
export class Conversation {
  /** Each dialog's text. */
  readonly questions: string[] = [];
  readonly notices: string[] = [];
  /** What to say to the next dialogs: yes or no, or the start of an option. */
  answers: (boolean | string)[] = [];
  readonly pi: ChildProcessWithoutNullStreams;
  readonly #world: World;
  #onLine: (line: RpcLine) => void = () => {};

  constructor(world: World, args: string[] = []) {
    this.#world = world;
    this.pi = world.spawn("pi", [...piArguments(args), "--mode", "rpc"]);
    let rest = "";
    this.pi.stderr.resume();
    this.pi.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) this.#read(JSON.parse(line));
    });
  }

  #read(line: RpcLine): void {
    if (line.method === "notify") this.notices.push(line.message ?? "");
    if (line.method === "confirm" || line.method === "select") {
      this.questions.push(`${line.title}\n${line.message ?? ""}`);
      const answer = this.answers.shift() ?? false;
      const value = line.options?.find((option) => option.startsWith(String(answer)));
      this.pi.stdin.write(
        `${JSON.stringify({ type: "extension_ui_response", id: line.id, ...(value ? { value } : { confirmed: answer }) })}\n`,
      );
    }
    this.#onLine(line);
  }

  /** Sends a request, and waits for a line of the type `until`. */
  send(request: object, until = "response"): Promise<RpcLine> {
    return new Promise((resolve, reject) => {
      const ended = () => reject(new Error("pi ended"));
      this.pi.once("exit", ended);
      this.#onLine = (line) => {
        if (line.type !== until) return;
        this.pi.off("exit", ended);
        resolve(line);
      };
      this.pi.stdin.write(`${JSON.stringify(request)}\n`);
    });
  }

  /** Runs one prompt, and gives the tool results that it added. */
  async prompt(steps: Step[], message = "Go."): Promise<string[]> {
    const before = this.#world.requests.length;
    this.#world.script(steps);
    await this.send({ type: "prompt", message }, "agent_settled");
    const known = this.#world.requests[before]?.messages.filter((it) => it.role === "tool").length;
    return this.#world.received("tool").slice(known);
  }

  /** Runs a slash command, and gives what it showed. */
  async command(message: string): Promise<string> {
    await this.send({ type: "prompt", message });
    return this.notices.at(-1) ?? "";
  }
}
