"""The half of `page_to_obs` that runs inside the page, where styles and boxes can be read without round trips."""

ROLE = """
const INPUTS = {checkbox: 'checkbox', radio: 'radio', password: 'password', date: 'date', file: 'file',
                submit: 'button', button: 'button', reset: 'button', image: 'button'};
const TAGS = {BUTTON: 'button', SUMMARY: 'button', SELECT: 'select', TEXTAREA: 'textbox',
              CANVAS: 'canvas', IFRAME: 'frame'};
const ARIA = /^(button|link|tab|checkbox|radio|switch|menuitem|option|textbox|combobox)$/;

function roleOf(node, style, parentStyle) {
  if (node.tagName === 'INPUT') return INPUTS[node.type] ?? 'textbox';
  if (TAGS[node.tagName]) return TAGS[node.tagName];
  if (ARIA.test(node.role)) return node.role;
  if (node.localName === 'a' && node.hasAttribute('href')) return 'link';
  if (node.contentEditable === 'true') return 'textbox';
  // The cursor is inherited, so only the outermost element that shows a hand is counted.
  if (node.onclick || (style.cursor === 'pointer' && parentStyle.cursor !== 'pointer')) return 'clickable';
}
"""

UNREADABLE = """
const SMALLEST_FONT = 4;  // px; real small print is about twice this
const FAINTEST = 0.1;  // opacity
const SAME_COLOUR = 16;  // distance in RGB, so that #fdfdfd on white counts as white on white

function colour(css) {
  const [r, g, b, alpha = 1] = css.startsWith('rgb') ? css.match(/[\\d.]+/g).map(Number) : [NaN, NaN, NaN];
  return {r, g, b, alpha};
}

function unreadable(box, style, view) {
  if (view.concealed) return true;  // by an ancestor
  if (parseFloat(style.fontSize) < SMALLEST_FONT) return true;
  const leftOfPage = box.right + scrollX + view.scrolledX <= 0;
  const abovePage = box.bottom + scrollY + view.scrolledY <= 0;
  if (leftOfPage || abovePage) return true;
  const ink = colour(style.color), paper = colour(view.paper);
  const contrast = Math.hypot(ink.r - paper.r, ink.g - paper.g, ink.b - paper.b);
  return ink.alpha < FAINTEST || contrast < SAME_COLOUR;
}
"""

DESCRIBE = """
const LONGEST_NAME = 120, SHORT_NAME = 40, MOST_OPTIONS = 30;  // so that one control cannot fill the prompt
const squeeze = text => (text ?? '').replace(/\\s+/g, ' ').trim();
const more = box => [box.scrollTop > 1 && 'up', box.scrollTop + box.clientHeight < box.scrollHeight - 1 && 'down']
  .filter(Boolean);

function labelOf(node) {
  const own = [...node.labels?.[0]?.childNodes ?? []].filter(child => !child.contains(node));
  return squeeze(node.ariaLabel || own.map(child => child.textContent).join('') || node.placeholder
    || (INPUTS[node.type] === 'button' && node.value) || node.title || node.getAttribute('name')).slice(0, LONGEST_NAME);
}

function describe(node, role, name, box) {
  const state = {};
  if (role === 'select') {
    state.value = [...node.selectedOptions].map(option => option.label).join('|');
    state.options = [...node.options].slice(0, MOST_OPTIONS).map(option => option.label).join('|');
    state.multiple = node.multiple;
  } else if (role === 'password') state.filled = !!node.value;
  else if (/^(textbox|date|combobox)$/.test(role)) state.value = node.value ?? '';
  if (role === 'pane') state.more = more(node).join('|');
  state.checked = node.checked === true || node.ariaChecked === 'true';
  state.selected = node.ariaSelected === 'true';
  state.expanded = node.ariaExpanded === 'true' || (node.tagName === 'SUMMARY' && node.parentNode.open);
  state.disabled = node.matches(':disabled') || node.ariaDisabled === 'true';
  // Attributes, because a field named "method" or "action" replaces the form's property of that name.
  const form = name => node.getAttribute('form' + name) ?? node.form.getAttribute(name) ?? '';
  const posts = node.form && /^(submit|image)$/.test(node.type) && form('method').toLowerCase() === 'post';
  return {index: nodes.push(node) - 1, role, name, state, box: [box.x, box.y, box.width, box.height],
          href: role === 'link' && typeof node.href === 'string' ? node.href : '',
          posts_to: posts ? URL.parse(form('action'), node.baseURI)?.href ?? '?' : ''};
}
"""

WALK = """
const inView = (box, view) => box.bottom > view.top && box.top < view.bottom;

function readText(node, style, view, out) {
  if (style.visibility !== 'visible' || view.silent) return;
  if (!node.data.trim()) return view.near && out.push(style.whiteSpace.startsWith('pre') ? node.data : ' ');
  if (!view.near && !view.concealed) return;
  range.selectNodeContents(node);
  const box = range.getBoundingClientRect();
  if (unreadable(box, style, view)) hidden.push(squeeze(node.data));
  else if (inView(box, view)) out.push(style.whiteSpace.startsWith('pre') ? node.data : node.data.replace(/\\s+/g, ' '));
}

function narrow(node, style, box, outer) {
  const view = style.position === 'fixed' ? {...outer, ...screenful} : {...outer};
  const placed = style.position === 'absolute' || style.position === 'fixed';
  const clips = style.overflowY !== 'visible' && node !== document.body && node !== document.documentElement;
  const transparent = style.opacity < FAINTEST && node.tagName !== 'INPUT';  // a styled checkbox hides its real input
  const collapsed = clips && Math.min(box.width, box.height) <= 1;
  const offPage = box.left >= innerWidth || box.right + scrollX <= 0 || box.bottom + scrollY + view.scrolledY < 0;
  view.concealed ||= transparent || collapsed || (placed && offPage);
  if (style.backgroundImage !== 'none') view.paper = 'unknown';
  else if (colour(style.backgroundColor).alpha > 0.5) view.paper = style.backgroundColor;
  view.near = inView(box, view) || !box.height || node.scrollHeight > box.height + 1;
  view.shown = inView(box, view) && box.width > 0 && !view.concealed && style.visibility === 'visible';
  if (clips) {
    view.top = Math.max(view.top, box.top), view.bottom = Math.min(view.bottom, box.bottom);
    if (view.top >= view.bottom) view.top = Infinity;
    view.scrolledX += node.scrollLeft, view.scrolledY += node.scrollTop;
  }
  view.pane = clips && /auto|scroll/.test(style.overflowY) && more(node).length > 0;
  return view;
}

function childrenOf(node) {
  if (/^(SELECT|TEXTAREA|CANVAS|IFRAME|NOSCRIPT|VIDEO|AUDIO)$/.test(node.tagName)) return [];
  if (node.tagName === 'DETAILS' && !node.open) return node.querySelectorAll(':scope > summary');
  if (node.tagName === 'SLOT' && node.assignedNodes().length) return node.assignedNodes();
  return (node.shadowRoot ?? node).childNodes;
}

function walk(node, parentStyle, outer, out) {
  if (node.nodeType === Node.TEXT_NODE) return readText(node, parentStyle, outer, out);
  if (node.nodeType !== Node.ELEMENT_NODE) return;
  const style = getComputedStyle(node);
  if (style.display === 'none') return;
  const box = node.getBoundingClientRect(), view = narrow(node, style, box, outer), inner = [];
  const names = node.tagName === 'LABEL' && node.control?.checkVisibility();  // its text becomes the field's name
  view.silent ||= names;
  for (const child of childrenOf(node)) walk(child, style, view, inner);
  const role = view.shown && !names && (roleOf(node, style, parentStyle) ?? (view.pane && 'pane'));
  if (view.shown && node.tagName === 'IMG' && node.alt) inner.push(`(image: ${squeeze(node.alt).slice(0, LONGEST_NAME)})`);
  if (!role && !inner.length && node.tagName !== 'BR' && !(view.shown && style.display === 'table-cell')) return;
  const inline = /^(inline|contents|table-cell)/.test(style.display) && node.tagName !== 'BR';
  if (!inline) out.push('\\n');
  if (/^H[1-6]$/.test(node.tagName)) out.push('# ');
  if (role) {
    const text = squeeze(inner.map(part => part.name ?? part).join(''));
    const plain = role !== 'pane' && text.length <= LONGEST_NAME && inner.every(part => typeof part === 'string');
    const ownName = role === 'pane' ? '' : text.slice(0, plain ? LONGEST_NAME : SHORT_NAME);
    out.push(describe(node, role, ownName || labelOf(node), box));
    if (plain) inner.length = 0;
  }
  for (const part of inner) out.push(part);
  if (!inline) out.push('\\n');
  else if (style.display === 'table-cell' && node.nextElementSibling) out.push(' | ');
}
"""

READ_FRAME = f"""margin => {{
const nodes = [], hidden = [], parts = [], range = document.createRange();
const screenful = {{top: -margin, bottom: innerHeight + margin}}, root = document.documentElement;
{ROLE}{UNREADABLE}{DESCRIBE}{WALK}
const dark = root && getComputedStyle(root).colorScheme === 'dark';
if (root) walk(root, {{}}, {{...screenful, paper: dark ? 'unknown' : 'rgb(255, 255, 255)', scrolledX: 0, scrolledY: 0}}, parts);
const scroller = document.scrollingElement;
return {{nodes, json: JSON.stringify({{parts, hidden, title: document.title, more: scroller ? more(scroller) : []}})}};
}}"""
