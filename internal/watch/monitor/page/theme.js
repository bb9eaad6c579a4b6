// Light or dark, and the style sheet's colours for drawing on a canvas.

import { signs } from "./format.js";

export const colours = {};

export function startTheme(button, changed) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const use = (dark) => {
    root.dataset.theme = dark ? "dark" : "light";
    const style = getComputedStyle(root);
    for (const name of ["page", "panel", "line", "edge", "text", "muted", "mark", "font", ...Object.keys(signs)]) {
      colours[name] = style.getPropertyValue(`--${name}`).trim();
    }
    changed();
  };
  system.onchange = () => use(system.matches);
  button.onclick = () => use(root.dataset.theme !== "dark");
  use(system.matches);
}
