// Runs before the page's scripts. It counts the work that they have under way, so that we wait exactly that long.
(() => {
  const LONGEST_TIMER = 3000; // milliseconds
  const DEEPEST_TIMER = 2; // timers that were set by timers
  const TIME_TO_DRAW = 40; // milliseconds after a response
  const POLL = 25;
  const FULL_PAGE = 1500; // elements
  const SOON = 2; // seconds until a meta refresh
  const PLACEHOLDER = /(loading[\w ]{0,25}(\.\.\.|…)|^\s*loading\s*$|加载中|正在加载)/im;

  const { setTimeout: later, clearTimeout: cancel, fetch: realFetch } = window;
  const realSend = XMLHttpRequest.prototype.send;
  const timers = new Set();
  let requests = 0;
  let depth = 0;

  window.setTimeout = (callback, delay, ...rest) => {
    // A long timer, or one that keeps re-arming itself, is not content on its way.
    if (typeof callback !== "function" || delay > LONGEST_TIMER || depth > DEEPEST_TIMER) {
      return later(callback, delay, ...rest);
    }
    const ownDepth = depth + 1;
    const id = later(() => {
      timers.delete(id);
      depth = ownDepth;
      try {
        callback(...rest);
      } finally {
        depth = 0;
      }
    }, delay);
    timers.add(id);
    return id;
  };

  window.clearTimeout = (id) => {
    timers.delete(id);
    cancel(id);
  };

  const requestEnded = () => later(() => requests--, TIME_TO_DRAW);

  window.fetch = (...given) => {
    requests++;
    return realFetch(...given).finally(requestEnded);
  };

  XMLHttpRequest.prototype.send = function (body) {
    realSend.call(this, body);
    requests++;
    this.addEventListener("loadend", requestEnded);
  };

  window.open = () => null;

  function looksUnfinished() {
    if (document.querySelectorAll("*").length >= FULL_PAGE) return false;
    const text = document.body?.innerText ?? "";
    if (text.trim()) return PLACEHOLDER.test(text);
    return document.scripts.length > 0 && !document.querySelector("canvas, img, iframe");
  }

  function isBusy() {
    return document.readyState !== "complete" || requests > 0 || timers.size > 0 || looksUnfinished();
  }

  function refreshesSoon() {
    const refresh = document.querySelector("meta[http-equiv=refresh i][content*=url i]");
    return parseFloat(refresh?.content) <= SOON;
  }

  // Wait until the page is still, or for `limit` milliseconds, and say whether it is about to go elsewhere.
  function settled(limit) {
    const deadline = Date.now() + limit;
    return new Promise((resolve) => {
      function poll() {
        if (isBusy() && Date.now() < deadline) later(poll, POLL);
        else resolve(refreshesSoon());
      }
      poll();
    });
  }

  Object.defineProperty(window, "__settled", { value: settled });
})();
