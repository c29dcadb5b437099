/** Runs the real OpenCode, with guard installed by `guard-cli install`. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { ADAPTERS, BINARY, type Step, type ToolCall, World } from "../world.ts";

const CONFIG = "../.config/opencode/opencode.json";
const SWITCHED_OFF = ["AUTOUPDATE", "MODELS_FETCH", "FREE_MODELS", "CLAUDE_CODE", "FILEWATCHER"];
/** These look for model servers on this machine. */
const NO_LOCAL_MODELS = ["ollama", "lmstudio", "vllm"].map((name) => `-opencode.provider.${name}`);
const PASSWORD = "test";
const POLL_MS = 40;

export const shell = (command: string, more = {}): ToolCall => ["shell", { command, ...more }];
export const read = (path: string, more = {}): ToolCall => ["read", { path, ...more }];
export const script = (code: string): ToolCall => ["execute", { code }];
export const subagent = (agent: string, more = {}): ToolCall => [
  "subagent",
  { agent, description: "Help", prompt: "Help.", ...more },
];

export interface Question {
  id: string;
  sessionID: string;
  action: string;
  resources: string[];
  message?: string;
}

export class OpenCode extends World {
  #server: Promise<string> | undefined;

  /** `options` are guard's; with null, guard is not installed. `config` goes into OpenCode's global file. */
  static async create(t: TestContext, options: object | null = {}, config: object = {}): Promise<OpenCode> {
    const world = new OpenCode();
    await world.start(t);
    for (const name of SWITCHED_OFF) world.env[`OPENCODE_DISABLE_${name}`] = "1";
    world.env.OPENCODE_PASSWORD = PASSWORD;
    world.env.PATH = [join(ADAPTERS, "node_modules/@opencode/cli-linux-x64/bin"), world.env.PATH].join(":");
    const capabilities = { tools: true, input: ["text", "image", "pdf"], output: ["text"] };
    const mock = {
      package: "@opencode/ai/providers/openai-compatible",
      settings: { baseURL: `${world.origin}/v1`, apiKey: "x" },
      models: { m: { capabilities, limit: { context: 1_000_000, output: 4096 } } },
    };
    // guard takes the options over from the plugin that it replaces.
    const plugins = [...NO_LOCAL_MODELS, ...(options ? [{ package: "prompt-blocker", options }] : [])];
    world.file(CONFIG, JSON.stringify({ model: "mock/m", providers: { mock }, plugins, ...config }));
    if (options) assert.equal((await world.exec(BINARY, ["install", "opencode"])).status, 0);
    return world;
  }

  /** Adds to the global file, before OpenCode starts. */
  configure(more: object): void {
    this.file(CONFIG, JSON.stringify({ ...JSON.parse(readFileSync(join(this.project, CONFIG), "utf8")), ...more }));
  }

  /** Adds the server `m`. */
  addMcp(more: object = {}): void {
    this.configure({ mcp: { servers: { m: { type: "local", command: this.mcpServer(more) } } } });
  }

  /** Serves a page, and gives the call that fetches it. */
  page(path: string, body: string, type = "text/html"): ToolCall {
    this.pages.set(path, [type, body]);
    return ["webfetch", { url: this.origin + path }];
  }

  /** Runs one prompt with nobody to ask, and gives the tool results that the model received. */
  async run(steps: Step[], args: string[] = [], prompt = "Go."): Promise<string[]> {
    this.script(steps);
    const { status, output } = await this.exec("opencode", ["run", "--standalone", "--title", "t", prompt, ...args]);
    assert.ok(status === 0 && this.isScriptOver, output);
    return this.received("tool");
  }

  /** Sends a prompt in the terminal UI, and waits until it has drawn `wanted`. White space is not compared. */
  async draws(prompt: string, wanted: RegExp): Promise<void> {
    Object.assign(this.env, { TERM: "xterm-256color", PROMPT: prompt });
    const command = 'stty cols 200 rows 60; exec opencode --standalone --prompt "$PROMPT"';
    let drawn = "";
    const { stdout } = this.spawn("script", ["-qec", command, "/dev/null"]);
    const text = () => stripVTControlCharacters(drawn).replace(/\s/g, "");
    for await (const chunk of stdout.setEncoding("utf8")) {
      drawn += chunk;
      if (wanted.test(text())) return;
    }
    assert.fail(text());
  }

  async #serve(): Promise<string> {
    const server = this.spawn("opencode", ["serve", "--stdio", "--hostname", "127.0.0.1", "--port", "0"]);
    server.stderr.resume();
    const [line] = await once(createInterface({ input: server.stdout }), "line");
    return JSON.parse(line).url;
  }

  /** Calls the API of a server, which is started when it is first needed. With a `body`, it posts. */
  async api<T>(path: string, body?: object): Promise<T> {
    this.#server ??= this.#serve();
    const headers = { authorization: `Basic ${btoa(`opencode:${PASSWORD}`)}`, "content-type": "application/json" };
    const request = body ? { method: "POST", body: JSON.stringify(body) } : {};
    const response = await fetch(new URL(`/api/${path}`, await this.#server), { headers, ...request });
    const text = await response.text();
    if (response.status === 503) return sleep(POLL_MS).then(() => this.api(path, body));
    assert.ok(response.ok, `${path}: ${text}`);
    return text && JSON.parse(text).data;
  }

  /** Waits until the MCP servers have given their tools. */
  async connected(): Promise<void> {
    const isUp = async () => JSON.stringify(await this.api("mcp")).includes('"connected"');
    while (!(await isUp())) await sleep(POLL_MS);
  }

  async session(): Promise<Session> {
    const { id } = await this.api<{ id: string }>("session", { title: "t", location: { directory: this.project } });
    return new Session(this, id);
  }

  /** Gives a function that runs a subtest in a new session, and then `check`. OpenCode takes seconds to start. */
  subtests(t: TestContext, check = () => {}) {
    return (name: string, body: (session: Session) => Promise<void>) =>
      t.test(name, async () => {
        this.requests.length = 0;
        await body(await this.session());
        check();
      });
  }
}

/** A session with a person in it. */
export class Session {
  readonly id: string;
  readonly questions: Question[] = [];
  /** What to say to the next questions. After these, it is `reject`. */
  answers: ("once" | "always" | "reject")[] = [];
  readonly #world: OpenCode;

  constructor(world: OpenCode, id: string) {
    [this.#world, this.id] = [world, id];
  }

  post<T>(path: string, body: object = {}): Promise<T> {
    return this.#world.api(`session/${this.id}/${path}`, body);
  }

  /** Answers questions until the session is idle. */
  async settle(): Promise<void> {
    const world = this.#world;
    const idle = world.api(`experimental/session/${this.id}/wait`, {}).then(() => true);
    while (!(await Promise.race([idle, sleep(POLL_MS)]))) {
      const [question] = await world.api<Question[]>("permission/request");
      if (!question) continue;
      this.questions.push(question);
      const decision = this.answers.shift() ?? "reject";
      await world.api(`session/${question.sessionID}/permission/${question.id}/reply`, { decision });
    }
  }

  /** Runs one prompt, and gives the tool results that it added. */
  async prompt(steps: Step[], text = "Go.", more = {}): Promise<string[]> {
    const world = this.#world;
    const before = world.requests.length;
    world.script(steps);
    await this.post("prompt", { text, ...more });
    await this.settle();
    assert.ok(world.requests.length > before, JSON.stringify(await world.api(`session/${this.id}/message`)));
    const known = world.requests[before]?.messages.filter((it) => it.role === "tool").length;
    return world.received("tool").slice(known);
  }

  /** Every note that guard has shown the person, the latest last. */
  async notes(): Promise<string[]> {
    type Note = { description?: string; payload?: Note };
    const [sent = [], waiting = []] = await Promise.all(
      ["context", "inbox"].map((list) => this.#world.api<Note[]>(`session/${this.id}/${list}`)),
    );
    return [...sent, ...waiting].flatMap((it) => (it.payload ?? it).description ?? []);
  }

  /** Runs a slash command, and gives what it showed. */
  async command(name: string, text = ""): Promise<string> {
    await this.post("command", { name, text });
    return (await this.notes()).at(-1) ?? "";
  }
}
