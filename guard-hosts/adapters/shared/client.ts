/** One long-lived `guard-cli serve` child. A request never throws: any failure comes back as a denial. */

import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import { binary } from "./binary.ts";
import type { Open, Reply, Request } from "./protocol.ts";

const TIMEOUT_MS = 60_000;
const MEND =
  "Tell the person: `guard-cli doctor` says what is wrong, and `guard-cli install` sets the adapter up again.";

/** A denial that stands in for an answer of guard's. */
export function failure(cause: unknown): Reply {
  const error = cause instanceof Error ? cause.message : String(cause);
  const reason = `guard failed, so nothing passes: ${error}. ${MEND}`;
  return { decision: "deny", error, reason, content: reason };
}

interface Waiting {
  id: number;
  resolve: (reply: Reply) => void;
}

/** One process, which answers its requests in order. */
class Child {
  isAlive = true;
  readonly #process: ChildProcessWithoutNullStreams;
  readonly #waiting: Waiting[] = [];
  #nextId = 1;
  #partialLine = "";
  #timer: NodeJS.Timeout | undefined;

  constructor(path: string) {
    this.#process = spawn(path, ["serve"], { windowsHide: true });
    this.#process.on("error", (error: NodeJS.ErrnoException) =>
      this.#fail(`${path} could not be started (${error.code})`),
    );
    this.#process.on("exit", (code, signal) => this.#fail(`${path} ended (${signal ?? `status ${code}`})`));
    // A broken pipe is followed by one of the events above, which says more.
    this.#process.stdin.on("error", () => {});
    // A panic's message may quote content, so it goes nowhere.
    this.#process.stderr.resume();
    this.#process.stdout.setEncoding("utf8").on("data", (chunk: string) => this.#read(chunk));
  }

  send(session: string, request: Request): Promise<Reply> {
    const id = this.#nextId++;
    const line = `${JSON.stringify({ id, session, ...request })}\n`;
    return new Promise((resolve) => {
      if (this.#waiting.push({ id, resolve }) === 1) this.#watch();
      this.#process.stdin.write(line);
    });
  }

  /** Lets the child answer what it has been asked, and end. */
  end(): void {
    this.isAlive = false;
    this.#process.stdin.end();
  }

  /** Gives the oldest request its time. */
  #watch(): void {
    clearTimeout(this.#timer);
    if (this.#waiting.length > 0) {
      this.#timer = setTimeout(() => this.#fail(`guard-cli gave no answer in ${TIMEOUT_MS / 1000} s`), TIMEOUT_MS);
    }
  }

  /** Node's readline would also split at U+2028, which JSON leaves unescaped. */
  #read(chunk: string): void {
    const [first = "", ...others] = chunk.split("\n");
    const lines = [this.#partialLine + first, ...others];
    this.#partialLine = lines.pop() ?? "";
    for (const line of lines) {
      const reply = parse(line);
      if (!reply || reply.id !== this.#waiting[0]?.id) {
        this.#fail("guard-cli sent a line that is no answer");
        return;
      }
      this.#waiting.shift()?.resolve(reply);
      this.#watch();
    }
  }

  #fail(cause: string): void {
    this.isAlive = false;
    clearTimeout(this.#timer);
    this.#process.kill("SIGKILL");
    for (const { resolve } of this.#waiting.splice(0)) resolve(failure(cause));
  }
}

function parse(line: string): (Reply & { id: unknown }) | undefined {
  try {
    const reply = JSON.parse(line);
    return ["allow", "ask", "deny"].includes(reply.decision) ? reply : undefined;
  } catch {
    return undefined;
  }
}

/** Asks a process of its own and waits, for a host's callback that cannot await. */
export function sendBlocking(session: string, open: Open, request: Request): Reply {
  const path = binary();
  const input = [{ event: "open", ...open }, request].map((it) => `${JSON.stringify({ session, ...it })}\n`).join("");
  const options = { input, timeout: TIMEOUT_MS, maxBuffer: 1 << 30, windowsHide: true };
  const { error, stdout } = spawnSync(path, ["serve"], options);
  if (error) return failure(`${path} could not be run (${(error as NodeJS.ErrnoException).code})`);
  return parse(stdout.toString().split("\n")[1] ?? "") ?? failure("guard-cli sent a line that is no answer");
}

/** Starts the child when it is needed, and again after it has died. Sessions go on from their state on disk. */
export class Client {
  readonly #sessions = new Map<string, Open>();
  #child: Child | undefined;

  open(session: string, open: Open): Promise<Reply> {
    this.#sessions.delete(session);
    const reply = this.send(session, { event: "open", ...open });
    this.#sessions.set(session, open);
    return reply;
  }

  async send(session: string, request: Request): Promise<Reply> {
    try {
      if (!this.#child?.isAlive) {
        this.#child = new Child(binary());
        for (const [name, open] of this.#sessions) void this.#child.send(name, { event: "open", ...open });
      }
      return await this.#child.send(session, request);
    } catch (error) {
      return failure(error);
    }
  }

  /** Ends the child, which would keep its host from exiting. */
  stop(): void {
    this.#child?.end();
  }
}
