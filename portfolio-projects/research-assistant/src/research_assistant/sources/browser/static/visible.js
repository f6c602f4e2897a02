// What a person could see, as bare HTML for the shared reader; and, apart from it, what they could not.
(limit) => {
  const SKIPPED = new Set(["SCRIPT", "STYLE", "NOSCRIPT", "TEMPLATE", "svg", "SELECT", "TEXTAREA", "IFRAME", "HEAD"]);
  const KEPT_ATTRIBUTES = ["href", "role", "colspan", "rowspan", "type"];
  const DEEPEST = 400;
  const MOST_HIDDEN = 200000; // characters
  const FAINT = 0.05; // opacity
  const SAME_COLOUR = 20; // of 255, in each channel
  const SMALLEST_FONT = 3; // pixels
  const FAR_RIGHT = 3000;
  const FAR_ABOVE = -50;
  const FAR_INDENT = -500;

  const markup = [];
  const hidden = [];
  let size = 0;

  const escape = (text) => text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
  const channelsOf = (colour) => (colour.startsWith("rgb") ? colour.match(/[\d.]+/g).map(Number) : null);

  function addText(text) {
    size += text.length;
    markup.push(escape(text));
  }

  function childrenOf(element) {
    if (element.shadowRoot) return element.shadowRoot.childNodes;
    const slotted = element.assignedNodes?.() ?? [];
    return slotted.length ? slotted : element.childNodes;
  }

  function isStyledAway(style) {
    if (style.display === "none" || Number(style.opacity) < FAINT) return true;
    if (/^rect\(0px,? 0px/.test(style.clip) || /inset\((50|100)%/.test(style.clipPath)) return true;
    return parseFloat(style.textIndent) < FAR_INDENT;
  }

  function isOutOfSight(element, style) {
    if (isStyledAway(style)) return true;
    if (style.display === "contents" || element === document.body) return false;
    const positioned = style.position !== "static";
    const transformed = style.transform !== "none";
    const clips = style.overflow !== "visible";
    if (!positioned && !transformed && !clips && !element.hasAttribute("style")) return false; // measuring is slow

    const box = element.getBoundingClientRect();
    const hasNoArea = box.width <= 1 || box.height <= 1;
    const isShrunk = transformed && element.offsetWidth > 1 && element.offsetHeight > 1;
    if (hasNoArea && (clips || isShrunk)) return true;
    if (box.right + scrollX < 0 || box.left + scrollX > FAR_RIGHT) return true;
    if (positioned && box.bottom + scrollY < FAR_ABOVE) return true;
    return style.position === "fixed" && (box.left >= innerWidth || box.top >= innerHeight);
  }

  // The colour behind an element's text; null over a picture, where it cannot be known.
  function paperOf(style, inherited) {
    if (style.backgroundImage !== "none") return null;
    const fill = channelsOf(style.backgroundColor);
    const showsThrough = !fill || fill[3] < 0.5;
    return showsThrough ? inherited : fill;
  }

  function isLegible(style, paper) {
    if (style.visibility !== "visible" || !(parseFloat(style.fontSize) >= SMALLEST_FONT)) return false;
    const ink = channelsOf(style.webkitTextFillColor);
    if (!ink) return true;
    if (ink[3] < FAINT && !style.backgroundClip.includes("text")) return false;
    return !paper || [0, 1, 2].some((channel) => Math.abs(ink[channel] - paper[channel]) >= SAME_COLOUR);
  }

  function tagOf(element, inline) {
    const name = element.localName;
    const meansNothing = name.includes("-") || name === "slot" || name === "span";
    if (!meansNothing) return name;
    return inline ? "span" : "div";
  }

  function attributesOf(element) {
    const kept = KEPT_ATTRIBUTES.filter((name) => element.hasAttribute(name));
    return kept.map((name) => ` ${name}="${escape(element.getAttribute(name))}"`).join("");
  }

  // Highlighted code is most of a documentation page. Spans of one class under one parent share a verdict.
  const knownToBeVisible = new Set();

  function familyOf(element, parent) {
    const isLeaf = element.tagName === "SPAN" && !element.firstElementChild && !element.shadowRoot;
    const hasOnlyAClass = element.attributes.length === 1 && element.className;
    return isLeaf && hasOnlyAClass ? `${parent} ${element.className}` : null;
  }

  function walk(element, inheritedPaper, depth, parent) {
    if (SKIPPED.has(element.tagName) || size > limit || depth > DEEPEST) return;
    const family = familyOf(element, parent);
    if (knownToBeVisible.has(family)) {
      addText(element.textContent);
      return;
    }
    const style = getComputedStyle(element);
    if (isOutOfSight(element, style)) {
      hidden.push(element.textContent);
      return;
    }
    const paper = paperOf(style, inheritedPaper);
    const legible = isLegible(style, paper);
    const inline = style.display.startsWith("inline") || style.display === "contents";
    if (family && legible && inline) knownToBeVisible.add(family);

    const tag = tagOf(element, inline);
    markup.push(`<${tag}${attributesOf(element)}>`);
    const self = markup.length;
    const folded = tag === "details" && !element.open;
    for (const child of childrenOf(element)) {
      if (folded && child.localName !== "summary") hidden.push(child.textContent);
      else if (child.nodeType === document.ELEMENT_NODE) walk(child, paper, depth + 1, self);
      else if (child.nodeType === document.TEXT_NODE && legible) addText(child.data);
      else if (child.nodeType === document.TEXT_NODE) hidden.push(child.data);
    }
    if (tag !== "br") markup.push(`</${tag}>`);
  }

  const isDark = getComputedStyle(document.documentElement).colorScheme === "dark";
  walk(document.documentElement, isDark ? [18, 18, 18] : [255, 255, 255], 0, 0);
  if (size > limit) return null;
  return { title: document.title, html: markup.join(""), hidden: hidden.join("\n").slice(0, MOST_HIDDEN) };
};
