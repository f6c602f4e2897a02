// Mark a quote and bring it into view. White space is ignored, and the page's own nodes are not changed.
(quote) => {
  const nodes = [], roots = [document.body], starts = [];
  let text = "";
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
    for (let node; (node = walker.nextNode()); ) {
      if (node.shadowRoot) roots.push(node.shadowRoot);
      if (node.nodeType !== 3 || /^(SCRIPT|STYLE)$/.test(node.parentNode.nodeName)) continue;
      nodes.push(node);
      starts.push(text.length);
      text += node.data.replace(/\s/g, "");
    }
  }
  const place = (offset) => {
    const at = starts.findLastIndex((start) => start <= offset);
    let index = -1;
    for (let left = offset - starts[at]; left >= 0; left--) do index++; while (/\s/.test(nodes[at].data[index]));
    return [nodes[at], index];
  };
  const find = (piece, from) => {
    for (let at = text.indexOf(piece, from); at >= 0; at = text.indexOf(piece, at + 1)) {
      const [node, index] = place(at), [last, end] = place(at + piece.length - 1);
      if (node.parentElement?.checkVisibility() === false) continue;
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(last, end + 1);
      return range;
    }
  };
  const whole = find(quote.replace(/\s/g, ""), 0);
  const ranges = whole ? [whole] : quote.split("\n").map((line) => line.replace(/\s/g, "")).filter(Boolean).map((line) => find(line, 0)).filter(Boolean);
  CSS.highlights.set("quote", new Highlight(...ranges));
  if (!ranges.length) return false;
  const root = ranges[0].startContainer.getRootNode();
  if (!root.adoptedStyleSheets.some((sheet) => sheet.ours)) {
    const sheet = Object.assign(new CSSStyleSheet(), { ours: true });
    sheet.replaceSync("::highlight(quote) { background: #ffe600; color: #000; }");
    root.adoptedStyleSheets.push(sheet);
  }
  ranges[0].startContainer.parentElement?.scrollIntoView({ block: "center", behavior: "instant" });
  scrollBy({ top: ranges[0].getBoundingClientRect().top - innerHeight / 3, behavior: "instant" });
  return true;
}
