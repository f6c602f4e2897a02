// Mark a quote and bring it into view. White space is ignored, and the page's own nodes are not changed.
(quote) => {
  const withoutSpace = (text) => text.replace(/\s/g, "");

  // The page's text without its white space, and where each text node starts in that.
  let text = "";
  const pieces = [];
  const roots = [document.body]; // it grows as shadow roots are met
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
    while (walker.nextNode()) {
      const node = walker.currentNode;
      if (node.shadowRoot) roots.push(node.shadowRoot);
      if (node.nodeType !== document.TEXT_NODE || ["SCRIPT", "STYLE"].includes(node.parentNode.nodeName)) continue;
      pieces.push({ node, start: text.length });
      text += withoutSpace(node.data);
    }
  }

  function placeOf(offset) {
    const { node, start } = pieces.findLast((piece) => piece.start <= offset);
    const characters = [...node.data.matchAll(/\S/g)];
    return { node, index: characters[offset - start].index };
  }

  function visibleRange(words) {
    const wanted = withoutSpace(words);
    if (!wanted) return null;
    for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) {
      const first = placeOf(at);
      const last = placeOf(at + wanted.length - 1);
      if (first.node.parentElement?.checkVisibility() === false) continue;
      const range = new Range();
      range.setStart(first.node, first.index);
      range.setEnd(last.node, last.index + 1);
      return range;
    }
    return null;
  }

  function addStyle(root) {
    if (root.adoptedStyleSheets.some((sheet) => sheet.ours)) return;
    const sheet = Object.assign(new CSSStyleSheet(), { ours: true });
    sheet.replaceSync("::highlight(quote) { background: #ffe600; color: #000; }");
    root.adoptedStyleSheets.push(sheet);
  }

  const whole = visibleRange(quote);
  const ranges = whole ? [whole] : quote.split("\n").map(visibleRange).filter(Boolean);
  CSS.highlights.set("quote", new Highlight(...ranges));
  if (!ranges.length) return false;

  const [top] = ranges;
  addStyle(top.startContainer.getRootNode());
  top.startContainer.parentElement?.scrollIntoView({ block: "center", behavior: "instant" });
  scrollBy({ top: top.getBoundingClientRect().top - innerHeight / 3, behavior: "instant" });
  return true;
};
