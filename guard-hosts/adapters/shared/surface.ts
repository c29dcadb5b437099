/** Guard's rulings on skills, tools and rules files, and what the person is told of them. */

import type { Artifact, Reply, Ruling } from "./protocol.ts";

/** The notes for the person, each of which is told once. */
export class Notes {
  readonly all = new Set<string>();
  readonly #told = new Map<string, number>();

  /** Those that `listener` has not been given yet. */
  takeNew(listener: string): string[] {
    const fresh = [...this.all].slice(this.#told.get(listener));
    this.#told.set(listener, this.all.size);
    return fresh;
  }

  /** A ruling for each of `artifacts`, from guard's reply. If guard failed, all are withheld. */
  rulings(artifacts: Artifact[], reply: Reply): Ruling[] {
    const rulings = artifacts.map((_, index) => reply.artifacts?.[index] ?? { withheld: true });
    for (const { reason } of rulings) if (reason) this.all.add(reason);
    return rulings;
  }
}

/** What the model gets of a rules file. */
export function rulesText(content: string, ruling: Ruling | undefined): string {
  return ruling?.withheld === false
    ? (ruling.content ?? content)
    : "guard could not check these instructions, and has withheld them.";
}
