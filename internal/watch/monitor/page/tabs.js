// On a small screen the events and the side panels take turns, so that nothing is off screen.

import { byId } from "./dom.js";

export function startTabs(changed) {
  const small = matchMedia("(max-width: 900px), (max-height: 560px)");
  const tabs = [...byId("tabs").children];
  const choose = (chosen) => {
    for (const tab of tabs) {
      tab.ariaPressed = tab === chosen;
      byId(tab.value).classList.toggle("chosen", tab === chosen);
    }
    changed();
  };
  const arrange = () => {
    document.body.classList.toggle("compact", small.matches);
    (small.matches ? byId("panels") : document.querySelector("main")).append(byId("log"));
    if (small.matches) for (const panel of document.querySelectorAll("details")) panel.open = true;
    changed();
  };
  // A second press closes the panel, and leaves its room to the tree.
  for (const tab of tabs) tab.onclick = () => choose(tab.ariaPressed === "true" ? null : tab);
  small.onchange = arrange;
  choose(tabs[0]);
  arrange();
}
