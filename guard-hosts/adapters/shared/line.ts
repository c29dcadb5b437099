/** One session's line to guard. */

import type { Client } from "./client.ts";
import type { Open, Reply, Request } from "./protocol.ts";

export class Line {
  readonly id: string;
  /** What the session was opened with. */
  open: Open;
  protected readonly client: Client;
  #opened: Promise<Reply>;

  constructor(client: Client, id: string, open: Open) {
    [this.client, this.id, this.open] = [client, id, open];
    this.#opened = client.open(id, open);
  }

  /** What guard said when the session was opened. After a failure it is asked again. */
  async opened(): Promise<Reply> {
    if ((await this.#opened).error) this.#opened = this.client.open(this.id, this.open);
    return this.#opened;
  }

  /** Chooses a mode for this session. If guard refuses it, the old one stays. */
  async setMode(mode: string): Promise<Reply> {
    const reply = await this.client.open(this.id, { ...this.open, mode });
    if (!reply.error) this.open = { ...this.open, mode };
    this.#opened = this.client.open(this.id, this.open);
    return reply;
  }

  send(request: Request): Promise<Reply> {
    return this.client.send(this.id, request);
  }
}
