/**
 * Yield the server-sent events of a response. The browser's own EventSource cannot send a POST.
 * @param {Response} response
 */
export async function* eventsOf(response) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (true) {
    const { done, value } = await reader.read();
    if (done) return;
    const events = (unfinished + value).split("\n\n");
    unfinished = events.pop() ?? "";
    for (const event of events) {
      const [kind, data] = event.split("\n");
      yield { kind: kind.slice("event: ".length), data: JSON.parse(data.slice("data: ".length)) };
    }
  }
}
