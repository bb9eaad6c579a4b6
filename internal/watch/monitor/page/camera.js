// Pan and zoom of a canvas, by mouse, touch and wheel.

const [minScale, maxScale] = [0.002, 2.5];
const margin = 28;

export class Camera {
  x = 0;
  y = 0;
  scale = 1;

  // Calls listener.moved() when the user moves it, and listener.clicked(point, count) in the scene's units.
  constructor(canvas, listener) {
    this.canvas = canvas;
    const pointers = new Map();
    let travel = 0;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event);
      travel = 0;
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    canvas.onpointermove = (event) => {
      const before = pointers.get(event.pointerId);
      if (!before) return;
      pointers.set(event.pointerId, event);
      const other = [...pointers.values()].find((pointer) => pointer !== event);
      if (other) {
        const span = (p) => Math.hypot(p.clientX - other.clientX, p.clientY - other.clientY) || 1;
        this.zoom(span(event) / span(before), other.offsetX, other.offsetY);
      } else {
        this.x += event.clientX - before.clientX;
        this.y += event.clientY - before.clientY;
      }
      travel += Math.hypot(event.clientX - before.clientX, event.clientY - before.clientY);
      if (travel > 4) listener.moved();
    };
    canvas.onclick = (event) => {
      if (travel <= 4) listener.clicked(this.toScene(event.offsetX, event.offsetY), event.detail);
    };
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.0015)), event.offsetX, event.offsetY);
      listener.moved();
    }, { passive: false });
  }

  get width() { return this.canvas.clientWidth; }
  get height() { return this.canvas.clientHeight; }

  toScene(x, y) {
    return { x: (x - this.x) / this.scale, y: (y - this.y) / this.scale };
  }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const fixed = this.toScene(x, y);
    this.scale = Math.min(Math.max(this.scale * factor, minScale), maxScale);
    this.x = x - fixed.x * this.scale;
    this.y = y - fixed.y * this.scale;
  }

  // Returns the scale at which a scene of this size fills the view.
  scaleToFit({ width, height }) {
    return Math.max(Math.min((this.width - 2 * margin) / width, (this.height - 2 * margin) / height, 1.2), minScale);
  }

  // Centres on a point, but leaves no empty side while the scene overflows the opposite one.
  look(point, scale, scene) {
    const place = (at, size, view) => {
      const spare = view - size * scale;
      return spare >= 2 * margin ? spare / 2 : Math.min(Math.max(view / 2 - at * scale, spare - margin), margin);
    };
    this.scale = scale;
    this.x = place(point.x, scene.width, this.width);
    this.y = place(point.y, scene.height, this.height);
  }

  sees(x, y, width, height) {
    const [from, to] = [this.toScene(0, 0), this.toScene(this.width, this.height)];
    return x >= from.x && y >= from.y && x + width <= to.x && y + height <= to.y;
  }
}
