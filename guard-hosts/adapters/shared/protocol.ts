/** The lines of `guard-cli serve`, as docs/serve.md describes them. */

export type Answer = "no" | "once" | "yes" | "always";

export interface HostSettings {
  file?: string;
  key?: string;
  values?: unknown;
  owner: "person" | "trustedProject" | "project";
}

export interface Open {
  host: string;
  cwd: string;
  folders?: string[];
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
  report?: boolean;
  url?: string;
  form?: "source" | "text" | "markdown";
  sheets?: boolean;
  fetchDocument?: boolean;
  wrap?: boolean;
  savedTo?: string[];
  showBytes?: number | undefined;
}

export type Block =
  | { type: "text"; text: string }
  | { type: "image"; data: string; mimeType: string }
  | { type: "resource"; resource: { uri: string; mimeType: string; blob: string } };

export interface Artifact {
  kind: "skill" | "tool" | "rules";
  name: string;
  path?: string | undefined;
  content?: string;
  definition?: ToolDefinition;
}

export interface ToolDefinition {
  name: string;
  description: string;
  inputSchema?: unknown;
  outputSchema?: unknown;
  /** What the tool adds to the system prompt. */
  guidelines?: string[] | undefined;
}

/** What guard says of an artifact. Unless it is withheld, it has the cleaned `content` or `definition`. */
export interface Ruling extends Pick<Artifact, "content" | "definition"> {
  withheld: boolean;
  /** For the person. */
  reason?: string;
}

export type Request =
  | ({ event: "open" } & Open)
  | { event: "prompt"; text: string; byPerson: boolean; midRun: boolean }
  | ({ event: "call" } & Call)
  | ({ event: "result" } & Result)
  | { event: "surface"; artifacts: Artifact[] }
  | { event: "status" | "clear" | "close" };

export interface Reply {
  decision: "allow" | "ask" | "deny";
  reason?: string;
  /** Set if guard failed, as opposed to objecting. */
  error?: string;
  content?: unknown;
  structured?: unknown;
  notice?: string;
  /** Set if the text of a document took the place of what was sent. */
  document?: boolean;
  class?: "untrusted" | "local" | "internal" | "exempt";
  artifacts?: Ruling[];
  parts?: { text: string; path?: string }[];
  mode?: string;
  directive?: string;
  skill?: boolean;
  agent?: boolean;
  warnings?: string[];
  text?: string;
  settings?: Record<string, unknown>;
  log?: string[];
}
