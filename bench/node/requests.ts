/** The JSON lines of standard input. Node's readline would also break a line at U+2028. */
export async function* requests<T>(): AsyncGenerator<T> {
  let pending = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const [first, ...rest]: string[] = chunk.split("\n");
    pending += first;
    for (const next of rest) {
      yield JSON.parse(pending);
      pending = next;
    }
  }
}
