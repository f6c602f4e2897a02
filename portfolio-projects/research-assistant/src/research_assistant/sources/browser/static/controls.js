// What could be followed, pressed or searched. Nothing inside a form is offered, except a search box.
() => {
  const MOST = 3000;
  const CONTROLS = "a, button, input, details:not([open]), [role=tab], [role=button], [aria-expanded], [onclick]";
  const USELESS = "[aria-disabled=true], [download], [aria-selected=true], [aria-expanded=true]";
  const PERSONAL = "input[type=password], input[type=email], input[type=file], textarea";
  const SCRIPTED = "[role=tab], [onclick], [data-toggle], [data-bs-toggle]";

  function labelOf(element) {
    const label = element.getAttribute("aria-label") || element.innerText || element.title || element.placeholder || "";
    return label.trim().replace(/\s+/g, " ").slice(0, 120);
  }

  function isSearchBox(input) {
    if (!input.matches("input[type=search], input[type=text], input:not([type])")) return false;
    if (input.form?.querySelector(PERSONAL)) return false;
    if (input.type === "search" || input.closest("[role=search]")) return true;
    if (/^(q|s|wd|kw|query|keywords?)$/.test(input.name)) return true;
    return /search|搜索|查找/i.test(input.name + input.id + labelOf(input));
  }

  function isUsable(element) {
    if (!element.matches(CONTROLS) || element.disabled || element.matches(USELESS)) return false;
    return element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  }

  function onlyScrolls(element, target) {
    if (target.length < 2 || !target.startsWith("#") || element.matches(SCRIPTED)) return false;
    return document.getElementById(target.slice(1))?.checkVisibility();
  }

  function kindOf(element) {
    const target = element.getAttribute("href") ?? "";
    if (element.localName === "a" && target && !/^(#|javascript:)/.test(target)) return "link";
    if (element.localName === "details") return "details";
    if (element.localName === "input") return isSearchBox(element) ? "search" : null;
    const submits = element.form && element.type !== "button";
    if (submits || onlyScrolls(element, target)) return null;
    const isTab = element.matches("[role=tab], [aria-expanded]") && !element.closest("nav, header");
    return isTab ? "tab" : "button";
  }

  const found = [];
  const roots = [document]; // it grows as shadow roots are met
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      element.removeAttribute("data-research-control");
      if (element.shadowRoot) roots.push(element.shadowRoot);
      const kind = found.length <= MOST && isUsable(element) && kindOf(element);
      if (!kind) continue;
      element.dataset.researchControl = found.length;
      found.push({
        number: found.length,
        kind,
        label: kind === "details" ? "" : labelOf(element),
        url: kind === "link" ? element.href : "",
        next: element.rel === "next",
      });
    }
  }
  return found;
};
