// Light or dark, and the style sheet's colours for drawing on a canvas.

import { signs } from "./format.js";

export const colours = {};

const storageKey = "btexec-theme";

// Calls use with the browser's storage, unless its settings forbid that.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

// The theme is the system's, until the button chooses the other one.
export function startTheme(button, changed) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (system.matches ? "dark" : "light");
  const root = document.documentElement;
  let chosen = withStorage((storage) => storage.getItem(storageKey));
  const apply = () => {
    root.dataset.theme = chosen || systemTheme();
    const style = getComputedStyle(root);
    for (const name of ["page", "panel", "line", "edge", "text", "muted", "mark", "font", ...Object.keys(signs)]) {
      colours[name] = style.getPropertyValue(`--${name}`).trim();
    }
    changed();
  };
  system.onchange = apply;
  button.onclick = () => {
    const other = root.dataset.theme === "dark" ? "light" : "dark";
    chosen = other === systemTheme() ? "" : other;
    withStorage((storage) => storage.setItem(storageKey, chosen));
    apply();
  };
  apply();
}
