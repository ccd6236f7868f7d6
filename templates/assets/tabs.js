// Sections that read one after another become tabs. A link into a tab or a fold opens it.
"use strict";

{
  const tabOf = new Map();
  for (const group of all(".tabs")) {
    const panels = [...group.children];
    const choose = (chosen) =>
      panels.forEach((panel, n) => {
        panel.classList.toggle("behind", n !== chosen);
        Object.assign(tabs[n], { ariaSelected: n === chosen, tabIndex: n === chosen ? 0 : -1 });
      });
    const tabs = panels.map((panel, n) => {
      panel.id ||= `${group.id}-panel-${n}`;
      const tab = element("button", { role: "tab", id: `${panel.id}--tab`, "aria-controls": panel.id }, ...panel.firstElementChild.cloneNode(true).childNodes);
      Object.assign(panel, { role: "tabpanel", tabIndex: 0 }).setAttribute("aria-labelledby", tab.id);
      tab.addEventListener("click", () => choose(n));
      tab.addEventListener("keydown", (event) => {
        const next = { ArrowLeft: n - 1, ArrowRight: (n + 1) % tabs.length, Home: 0, End: -1 }[event.key];
        if (next === undefined || event.altKey || event.metaKey) return;
        event.preventDefault();
        tabs.at(next).click();
        tabs.at(next).focus();
      });
      tabOf.set(panel, tab);
      return tab;
    });
    group.prepend(element("div", { role: "tablist" }, ...tabs));
    choose(0);
  }

  const bringUp = () => {
    const target = document.querySelector(":target") ?? document.getElementById(location.hash.slice(1));
    for (let holder = target; holder; holder = holder.parentElement) {
      tabOf.get(holder)?.click();
      if (holder.matches(".fold")) holder.open = true;
    }
    if (target?.closest(".tabs, .fold")) target.scrollIntoView();
  };
  addEventListener("hashchange", bringUp);
  // The browser looks for an anchor only once the page has loaded.
  addEventListener("load", bringUp);
  // A second click on a link changes no address.
  addEventListener("click", ({ target }) => target.closest("a")?.href === location.href && bringUp());
}
