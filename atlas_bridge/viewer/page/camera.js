// Panning and zooming.

const ZOOM = { least: 0.02, most: 2.5, far: 0.56, fitted: 1.15, readable: 0.37, close: 0.66 };
const PADDING = { x: 44, top: 52, bottom: 68 };
const DRAG = 4; // pixels; less is a click

/** The box round some nodes and the routes of some edges. */
export function bounds(nodes, edges = []) {
  const box = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  const include = (x, y) => {
    [box.left, box.right] = [Math.min(box.left, x), Math.max(box.right, x)];
    if (y !== undefined) [box.top, box.bottom] = [Math.min(box.top, y), Math.max(box.bottom, y)];
  };
  for (const { x, y, width, above, below } of nodes) {
    include(x, y - above);
    include(x + width, y + below);
  }
  for (const { via } of edges) for (const { x, y, tied } of via) include(x, tied ? undefined : y);
  if (box.left === Infinity) include(0, 0);
  return { ...box, width: box.right - box.left, height: box.bottom - box.top };
}

/** A point of the scene is at `x + zoom * point.x` on the stage. It sends "move" events. */
export class Camera extends EventTarget {
  x = 0;
  y = 0;
  zoom = 1;
  #frame;
  #world;

  constructor(frame, world) {
    super();
    [this.#frame, this.#world] = [frame, world];
    frame.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.#followPointers();
    new ResizeObserver(() => this.pan(0, 0)).observe(frame);
  }

  get size() {
    return this.#frame.getBoundingClientRect();
  }

  /** The scene's point in the middle of the stage, and the zoom. */
  get at() {
    const { width, height } = this.size;
    const middle = [(width / 2 - this.x) / this.zoom, (height / 2 - this.y) / this.zoom];
    return [...middle.map(Math.round), +this.zoom.toFixed(3)];
  }

  lookAt(x, y, zoom = this.zoom) {
    const { width, height } = this.size;
    this.zoom = Math.max(ZOOM.least, Math.min(ZOOM.most, zoom));
    [this.x, this.y] = [width / 2 - x * this.zoom, height / 2 - y * this.zoom];
    this.pan(0, 0);
  }

  pan(dx, dy) {
    [this.x, this.y] = [this.x + dx, this.y + dy];
    this.#world.setAttribute("transform", `translate(${this.x} ${this.y}) scale(${this.zoom})`);
    this.#world.classList.toggle("far", this.zoom < ZOOM.far);
    this.dispatchEvent(new Event("move"));
  }

  zoomBy(factor, x = this.size.width / 2, y = this.size.height / 2) {
    const change = Math.max(ZOOM.least, Math.min(ZOOM.most, this.zoom * factor)) / this.zoom;
    this.zoom *= change;
    this.pan((x - this.x) * (1 - change), (y - this.y) * (1 - change));
  }

  fit(box) {
    const zoom = this.#zoomFor(box);
    this.lookAt(box.left + box.width / 2, box.top + box.height / 2 + (PADDING.bottom - PADDING.top) / 2 / zoom, zoom);
  }

  /** Fits the box if its names can be read then. Otherwise it closes in on one node, wasting no room. */
  open(box, node) {
    if (!node || this.#zoomFor(box) >= ZOOM.readable) return this.fit(box);
    const middle = (wanted, low, high, room) => {
      const half = room / 2 / ZOOM.close;
      return high - low <= 2 * half ? (low + high) / 2 : Math.max(low + half, Math.min(high - half, wanted));
    };
    const x = middle(node.x + node.width / 2, box.left, box.right, this.size.width - 2 * PADDING.x);
    return this.lookAt(x, middle(node.y, box.top, box.bottom, this.size.height - 2 * PADDING.bottom), ZOOM.close);
  }

  /** Moves no more than it takes to show the box, or its start. */
  reveal({ left, right, top, bottom }) {
    const need = (low, high, start, end) => Math.max(start - low, Math.min(0, end - high));
    const { width, height } = this.size;
    const dx = need(this.x + left * this.zoom, this.x + right * this.zoom, PADDING.x, width - PADDING.x);
    this.pan(dx, need(this.y + top * this.zoom, this.y + bottom * this.zoom, PADDING.top, height - PADDING.bottom));
  }

  shows(box) {
    const { width, height } = this.size;
    const [x, y] = [(value) => this.x + value * this.zoom, (value) => this.y + value * this.zoom];
    return x(box.left) >= 0 && x(box.right) <= width && y(box.top) >= 0 && y(box.bottom) <= height;
  }

  #zoomFor(box) {
    const { width, height } = this.size;
    const fitting = Math.min((width - 2 * PADDING.x) / box.width, (height - PADDING.top - PADDING.bottom) / box.height);
    return Math.max(ZOOM.least, Math.min(ZOOM.fitted, fitting));
  }

  // A pinch on a trackpad arrives as a wheel with Ctrl held.
  #wheel(event) {
    event.preventDefault();
    const unit = event.deltaMode ? 30 : 1;
    if (event.shiftKey) return this.pan(-event.deltaX * unit, -event.deltaY * unit);
    const { left, top } = this.size;
    const steps = Math.max(-160, Math.min(160, event.deltaY * unit * (event.ctrlKey ? 5 : 1)));
    return this.zoomBy(Math.exp(-steps / 600), event.clientX - left, event.clientY - top);
  }

  #followPointers() {
    const [frame, held] = [this.#frame, new Map()];
    frame.addEventListener("pointerdown", (event) => event.button === 0 && held.set(event.pointerId, event));
    frame.addEventListener("pointermove", (event) => {
      const last = held.get(event.pointerId);
      if (!last) return;
      const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (!frame.hasPointerCapture(event.pointerId) && Math.hypot(dx, dy) < DRAG) return;
      frame.setPointerCapture(event.pointerId);
      frame.classList.add("dragged");
      const other = [...held.values()].find((pointer) => pointer !== last);
      held.set(event.pointerId, event);
      if (!other) return this.pan(dx, dy);
      const apart = (pointer) => Math.hypot(pointer.clientX - other.clientX, pointer.clientY - other.clientY) || 1;
      return this.zoomBy(apart(event) / apart(last), other.clientX - this.size.left, other.clientY - this.size.top);
    });
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, (event) => {
        held.delete(event.pointerId);
        setTimeout(() => frame.classList.remove("dragged")); // after the click that ends a drag
      });
    }
  }
}
