// Puts descriptions into the document. Every string becomes text, never markup.

export const byId = (id) => document.getElementById(id);

// Describes an element. Its content is a string or a list of descriptions, of which false ones are skipped.
export function box(className, content, onClick) {
  return { className, content, onClick };
}

// Makes parent's content match, reusing its elements so that a click or a selection survives an update.
export function fill(parent, content) {
  if (typeof content === "string") {
    if (parent.firstElementChild || parent.textContent !== content) parent.textContent = content;
    return;
  }
  if (!parent.firstElementChild) parent.textContent = "";
  let element = parent.firstElementChild;
  for (const item of content.filter(Boolean)) {
    element ??= parent.appendChild(document.createElement("div"));
    if (element.className !== item.className) element.className = item.className;
    if (element.onclick || item.onClick) makeButton(element, item.onClick);
    fill(element, item.content);
    element = element.nextElementSibling;
  }
  while (element) {
    const extra = element;
    element = element.nextElementSibling;
    extra.remove();
  }
}

// Makes an element act as a button, or with no onClick, stop doing so.
export function makeButton(element, onClick) {
  element.onclick = onClick || null;
  element.role = onClick ? "button" : null;
  if (onClick) {
    element.tabIndex = 0;
    element.addEventListener("keydown", pressButton);
  } else {
    element.removeAttribute("tabindex");
    element.removeEventListener("keydown", pressButton);
  }
}

function pressButton(event) {
  if (event.target !== event.currentTarget || (event.key !== "Enter" && event.key !== " ")) return;
  event.preventDefault();
  event.target.click();
}

// Sizes a canvas to its place on the screen, clears it, and returns its context in CSS pixels.
export function clearCanvas(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const ratio = devicePixelRatio;
  if (canvas.width !== Math.round(width * ratio) || canvas.height !== Math.round(height * ratio)) {
    canvas.width = Math.round(width * ratio);
    canvas.height = Math.round(height * ratio);
  }
  const context = canvas.getContext("2d");
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width, height);
  return { context, width, height };
}
