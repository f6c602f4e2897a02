/**
 * Cut text into its whole server-sent events, and what is left of an unfinished one.
 * @param {string} received
 */
export function parseEvents(received) {
  const pieces = received.split("\n\n");
  const unfinished = pieces.pop() ?? "";
  const events = pieces.map((piece) => {
    const [kind, data] = piece.split("\n");
    return { kind: kind.slice("event: ".length), data: JSON.parse(data.slice("data: ".length)) };
  });
  return { events, unfinished };
}

/**
 * Yield the server-sent events of a response. The browser's own EventSource cannot send a POST.
 * @param {Response} response
 */
export async function* eventsOf(response) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let waiting = "";
  while (true) {
    const { done, value } = await reader.read();
    if (done) return;
    const { events, unfinished } = parseEvents(waiting + value);
    waiting = unfinished;
    yield* events;
  }
}
