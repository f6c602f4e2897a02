// What a person could see, as bare HTML for the shared reader; and, apart from it, what they could not.
(limit) => {
  const SKIP = new Set(["SCRIPT", "STYLE", "NOSCRIPT", "TEMPLATE", "svg", "SELECT", "TEXTAREA", "IFRAME", "HEAD"]);
  const KEEP = ["href", "role", "colspan", "rowspan", "type"];
  const out = [], hidden = [];
  let size = 0;
  const escape = (text) => text.replace(/[&<"]/g, (c) => `&#${c.charCodeAt(0)};`);
  const channels = (colour) => (colour.startsWith("rgb") ? colour.match(/[\d.]+/g).map(Number) : null);
  const children = (node) => node.shadowRoot?.childNodes ?? (node.assignedNodes?.().length ? node.assignedNodes() : node.childNodes);
  const outOfSight = (element, style) => {
    if (style.display === "none" || +style.opacity < 0.05 || /^rect\(0px,? 0px/.test(style.clip)) return true;
    if (/inset\((50|100)%/.test(style.clipPath) || parseFloat(style.textIndent) < -500) return true;
    const moved = style.position !== "static" || style.transform !== "none" || element.hasAttribute("style");
    if (!moved && style.overflow === "visible" || style.display === "contents" || element === document.body) return false;
    const box = element.getBoundingClientRect();
    const squashed = (style.overflow !== "visible" || style.transform !== "none" && element.offsetWidth > 1 && element.offsetHeight > 1) && (box.width <= 1 || box.height <= 1);
    return squashed || box.right + scrollX < 0 || box.bottom + scrollY < -50 && style.position !== "static" || box.left + scrollX > 3000
      || style.position === "fixed" && (box.left >= innerWidth || box.top >= innerHeight);
  };
  const legible = (style, paper) => {
    const ink = channels(style.webkitTextFillColor);
    const faint = ink && (ink[3] < 0.05 && !style.backgroundClip.includes("text") || paper && [0, 1, 2].every((i) => Math.abs(ink[i] - paper[i]) < 20));
    return style.visibility === "visible" && parseFloat(style.fontSize) >= 3 && !faint;
  };
  // Highlighting makes most of a documentation page's elements; those of one kind under one parent share a verdict.
  const plain = new Map();
  const walk = (element, paper, depth, lineage) => {
    if (SKIP.has(element.tagName) || size > limit || depth > 400) return;
    const leaf = element.tagName === "SPAN" && !element.firstElementChild && !element.shadowRoot && element.attributes.length === 1 && element.className;
    const kind = leaf && `${lineage} ${element.className}`;
    if (plain.has(kind)) { size += element.textContent.length; out.push(escape(element.textContent)); return; }
    const style = getComputedStyle(element);
    if (outOfSight(element, style)) { hidden.push(element.textContent); return; }
    const fill = channels(style.backgroundColor);
    paper = style.backgroundImage !== "none" ? null : fill && fill[3] !== 0 ? (fill[3] < 0.5 ? paper : fill) : paper;
    const readable = legible(style, paper), inline = style.display.startsWith("inline") || style.display === "contents";
    if (leaf && readable && inline) plain.set(kind, true);
    const tag = element.localName.includes("-") || element.localName === "slot" || element.localName === "span" ? (inline ? "span" : "div") : element.localName;
    const kept = KEEP.filter((name) => element.hasAttribute(name)).map((name) => ` ${name}="${escape(element.getAttribute(name))}"`);
    out.push(`<${tag}${kept.join("")}>`);
    const folded = tag === "details" && !element.open, own = out.length;
    for (const child of children(element)) {
      if (folded && child.localName !== "summary" || child.nodeType === 3 && !readable) hidden.push(child.textContent);
      else if (child.nodeType === 3) { size += child.data.length; out.push(escape(child.data)); }
      else if (child.nodeType === 1) walk(child, paper, depth + 1, own);
    }
    if (tag !== "br") out.push(`</${tag}>`);
  };
  const dark = getComputedStyle(document.documentElement).colorScheme === "dark";
  walk(document.documentElement, dark ? [18, 18, 18] : [255, 255, 255], 0, 0);
  return size > limit ? null : { title: document.title, html: out.join(""), hidden: hidden.join("\n").slice(0, 200000) };
}
