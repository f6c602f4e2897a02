// What could be followed, pressed or searched. Nothing inside a form is offered, except a search box.
() => {
  const found = [], roots = [document];
  const label = (e) => (e.getAttribute("aria-label") || e.innerText || e.title || e.placeholder || "").trim().replace(/\s+/g, " ").slice(0, 120);
  const isSearch = (e) => e.matches("input[type=search], input[type=text], input:not([type])")
    && (e.type === "search" || e.closest("[role=search]") || /^(q|s|wd|kw|query|keywords?)$/.test(e.name) || /search|搜索|查找/i.test(e.name + e.id + label(e)))
    && !e.form?.querySelector("input[type=password], input[type=email], input[type=file], textarea");
  for (const root of roots) {
    for (const e of root.querySelectorAll("*")) {
      e.removeAttribute("data-research-control");
      if (e.shadowRoot) roots.push(e.shadowRoot);
      if (found.length > 3000 || !e.matches("a, button, input, details:not([open]), [role=tab], [role=button], [aria-expanded], [onclick]")) continue;
      if (!e.checkVisibility({ visibilityProperty: true, opacityProperty: true }) || e.disabled || e.matches("[aria-disabled=true], [download], [aria-selected=true], [aria-expanded=true]")) continue;
      const target = e.getAttribute("href") ?? "";
      const leaves = e.localName === "a" && target && !/^(#|javascript:)/.test(target);
      const jumps = target.length > 1 && target[0] === "#" && !e.matches("[role=tab], [onclick], [data-toggle], [data-bs-toggle]") && document.getElementById(target.slice(1))?.checkVisibility();
      const kind = leaves ? "link" : e.localName === "details" ? "details" : e.localName === "input" ? (isSearch(e) ? "search" : "")
        : e.form && e.type !== "button" || jumps ? "" : e.matches("[role=tab], [aria-expanded]") && !e.closest("nav, header") ? "tab" : "button";
      if (!kind) continue;
      e.dataset.researchControl = found.length;
      found.push({ number: found.length, kind, label: kind === "details" ? "" : label(e), url: leaves ? e.href : "", next: e.rel === "next" });
    }
  }
  return found;
}
