/** The lines of `guard-cli serve`, as docs/serve.md describes them. */

export type Answer = "no" | "once" | "yes" | "always";

export interface HostSettings {
  file: string;
  key?: string;
  values?: unknown;
  owner: "person" | "trustedProject" | "project";
}

export interface Open {
  host: string;
  cwd: string;
  settings: HostSettings[];
  mode?: string | undefined;
  parent?: string | undefined;
  forkedFrom?: string | undefined;
}

export interface Declaration {
  kind: string;
  names: string[];
}

export interface Call {
  tool: string;
  input: unknown;
  declarations?: Declaration[];
  canAsk?: boolean;
  answer?: Answer;
}

export interface Result extends Call {
  content: unknown;
  structured?: unknown;
  untrusted?: boolean;
  contentType?: string | undefined;
  url?: string;
  form?: "source" | "text" | "markdown";
  sheets?: boolean;
  wrap?: boolean;
  savedTo?: string[];
  showBytes?: number;
}

export type Request =
  | ({ event: "open" } & Open)
  | { event: "prompt"; text: string; byPerson: boolean; midRun: boolean }
  | ({ event: "call" } & Call)
  | ({ event: "result" } & Result)
  | { event: "status" | "clear" | "close" };

export interface Reply {
  decision: "allow" | "ask" | "deny";
  reason?: string;
  /** Set if guard failed, as opposed to objecting. */
  error?: string;
  content?: unknown;
  structured?: unknown;
  notice?: string;
  parts?: { text: string; path?: string }[];
  cuts?: boolean;
  directive?: string;
  skill?: boolean;
  warnings?: string[];
  text?: string;
  settings?: Record<string, unknown>;
  log?: string[];
}
