// Runs before the page's scripts. It counts the work that they have under way, so that we wait exactly that long.
(() => {
  const work = { requests: 0, timers: new Set() };
  const { setTimeout: later, clearTimeout: cancel, fetch: get } = window;
  let depth = 0;
  window.setTimeout = (callback, delay, ...rest) => {
    // A long timer, or one that keeps re-arming itself, is not content on its way.
    if (typeof callback !== "function" || delay > 3000 || depth > 2) return later(callback, delay, ...rest);
    const own = depth + 1;
    const id = later(() => {
      work.timers.delete(id);
      depth = own;
      try { callback(...rest); } finally { depth = 0; }
    }, delay);
    work.timers.add(id);
    return id;
  };
  window.clearTimeout = (id) => { work.timers.delete(id); cancel(id); };
  const done = () => later(() => work.requests--, 40);
  window.fetch = (...args) => { work.requests++; return get(...args).finally(done); };
  const send = XMLHttpRequest.prototype.send;
  XMLHttpRequest.prototype.send = function (body) {
    send.call(this, body);
    work.requests++;
    this.addEventListener("loadend", done);
  };
  window.open = () => null;
  const waiting = () => {
    const text = document.querySelectorAll("*").length < 1500 ? document.body?.innerText ?? "" : "a full page";
    return !text.trim() && document.scripts.length && !document.querySelector("canvas, img, iframe")
      || /(loading[\w ]{0,25}(\.\.\.|…)|^\s*loading\s*$|加载中|正在加载)/im.test(text);
  };
  const refreshing = () => parseFloat(document.querySelector("meta[http-equiv=refresh i][content*=url i]")?.content) <= 2;
  Object.defineProperty(window, "__settled", {
    value: (limit) => new Promise((resolve) => {
      const deadline = Date.now() + limit;
      const poll = () => {
        const busy = document.readyState !== "complete" || work.requests || work.timers.size || waiting();
        busy && Date.now() < deadline ? later(poll, 25) : resolve(refreshing());
      };
      poll();
    }),
  });
})();
