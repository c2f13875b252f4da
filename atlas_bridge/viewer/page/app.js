// The view and all that can be done to it. Every change goes to the address, and the picture follows.

import { SIDES, readView, writeView } from "./address.js";
import { Camera, bounds } from "./camera.js";
import { byId, fill } from "./dom.js";
import { draw } from "./drawing.js";
import { buildScene } from "./scene.js";

const SETTLED = 250; // milliseconds of stillness before the camera's place goes to the address

/** It sends "leaving" and "scene" round a new picture, "view" after any change, and "fault" with a message. */
export class App extends EventTarget {
  camera = new Camera(byId("graph"), byId("world"));
  scene = null;
  #turn = 0;
  #timer;

  constructor(source) {
    super();
    this.source = source;
    addEventListener("popstate", () => this.follow());
    this.camera.addEventListener("move", () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#rememberCamera(), SETTLED);
    });
  }

  /** Shows what the address says. */
  follow() {
    this.view = readView(location.hash.length > 1 ? location.hash : this.source.about.start);
    const { at } = this.view;
    return this.#redraw(() => (at ? this.camera.lookAt(...at) : this.#frame()));
  }

  centre(dataset, column = null) {
    const { up, down, sensitive, indirect } = this.view;
    this.view = { ...readView(""), dataset, column, of: column === null ? null : dataset, up, down, sensitive, indirect };
    return this.#change(() => this.#frame());
  }

  set(settings) {
    Object.assign(this.view, settings);
    if (!SIDES.some((side) => side in settings)) return this.#change(this.#holding(this.#middleNode()));
    for (const side of SIDES) if (side in settings) this.view[`less-${side}`].clear();
    return this.#change(() => this.#frame());
  }

  select(id) {
    if (id === this.view.select) return;
    this.view.select = id;
    history.replaceState(null, "", writeView(this.view));
    this.#announce();
    if (this.scene.nodes.has(id)) this.reveal(this.scene.nodes.get(id));
  }

  /** Lights a column's path, or puts it out. */
  pick(of = null, column = null) {
    const again = of === this.view.of && column === this.view.column;
    const hold = this.#holding(this.scene.nodes.get(`d:${of ?? this.view.of}`));
    Object.assign(this.view, again ? { of: null, column: null } : { of, column });
    if (this.view.column !== null) this.view.pages.delete(of);
    return this.#change(() => {
      hold();
      const lit = [...this.scene.nodes.values()].filter((node) => node.lit);
      if (lit.length && !this.camera.shows(bounds(lit))) this.#frame();
    });
  }

  toggleColumns(node) {
    const { open, pages } = this.view;
    if (!open.delete(node.dataset.id)) open.add(node.dataset.id);
    pages.delete(node.dataset.id);
    return this.#change(this.#holding(node));
  }

  toggleAllColumns() {
    const cards = [...this.scene.nodes.values()].filter((node) => node.type === "dataset" && node.dataset.columns);
    return this.set({ open: new Set(this.view.open.size ? [] : cards.map((node) => node.dataset.id)) });
  }

  turnPage(node, by) {
    const page = (node.foot?.page ?? 0) + by;
    if (page < 0 || page >= (node.foot?.pages ?? 0)) return null;
    this.view.pages.set(node.dataset.id, page);
    return this.#change(this.#holding(node));
  }

  toggleSide(node, side) {
    const { hidden, expanded } = node.sides.find((state) => state.side === side);
    if (!hidden && !expanded) return null;
    const [gains, loses] = expanded ? ["less", "more"] : ["more", "less"];
    this.view[`${gains}-${side}`].add(node.dataset.id);
    this.view[`${loses}-${side}`].delete(node.dataset.id);
    const [hold, before] = [this.#holding(node), this.scene.nodes];
    return this.#change(() => {
      hold();
      const fresh = [...this.scene.nodes.values()].filter(({ id }) => id === node.id || !before.has(id));
      if (!expanded) this.camera.reveal(bounds(fresh));
      if (this.scene.nodes.has(node.id)) this.reveal(this.scene.nodes.get(node.id));
    });
  }

  /** Takes some datasets out of a fold, or all. */
  unfold(fold, names = null) {
    if (names) for (const name of names) this.view.show.add(name);
    else this.view[`all-${fold.side}`].add(fold.dataset.id);
    const hold = this.#holding(this.scene.nodes.get(`d:${fold.dataset.id}`));
    return this.#change(() => {
      hold();
      const first = this.scene.nodes.get(`d:${names?.[0]}`);
      if (first) this.reveal(first);
    });
  }

  /** Selects a dataset, and centres on it if it is not in the picture. */
  async visit(name) {
    if (!this.scene.nodes.has(`d:${name}`)) await this.centre(name);
    this.select(`d:${name}`);
  }

  reveal(node, row = null) {
    this.camera.reveal(bounds([row ? { ...node, y: node.y + row.y, above: 12, below: 12 } : node]));
  }

  fit() {
    this.camera.fit(this.box);
  }

  fail(error) {
    this.dispatchEvent(new CustomEvent("fault", { detail: error.message }));
  }

  #frame() {
    const lit = [...this.scene.nodes.values()].filter((node) => node.lit);
    const box = lit.length ? bounds(lit, [...this.scene.edges.values()].filter((edge) => edge.lit)) : this.box;
    this.camera.open(box, this.scene.nodes.get(`d:${this.view.of ?? this.view.dataset}`));
  }

  #middleNode() {
    const [x, y] = this.camera.at;
    const away = (node) => Math.hypot(node.x + node.width / 2 - x, node.y - y);
    return [...(this.scene?.nodes.values() ?? [])].reduce((a, b) => (a && away(a) <= away(b) ? a : b), null);
  }

  // Keeps a node where it is on the screen, wherever the new layout puts it.
  #holding(old) {
    return () => {
      const now = this.scene.nodes.get(old?.id);
      if (now) this.camera.pan((old.x - now.x) * this.camera.zoom, (old.y - now.y) * this.camera.zoom);
      else this.#frame();
    };
  }

  #change(aim) {
    this.view.at = null;
    history.pushState(null, "", writeView(this.view));
    return this.#redraw(aim);
  }

  async #redraw(aim) {
    const turn = ++this.#turn;
    document.body.setAttribute("aria-busy", "true");
    try {
      const scene = await buildScene(this.source, this.view);
      if (turn !== this.#turn) return;
      this.dispatchEvent(new Event("leaving"));
      this.scene = scene;
      this.box = bounds(scene.nodes.values(), scene.edges.values());
      fill(byId("world"), draw(scene, this.view));
      this.dispatchEvent(new Event("scene"));
      this.#announce();
      aim();
      this.view.at = this.camera.at;
      history.replaceState(null, "", writeView(this.view));
    } catch (error) {
      if (turn === this.#turn) this.fail(error);
    } finally {
      if (turn === this.#turn) document.body.setAttribute("aria-busy", "false");
    }
  }

  #announce() {
    for (const { id, element } of this.scene.nodes.values()) element.classList.toggle("selected", id === this.view.select);
    this.dispatchEvent(new Event("view"));
  }

  #rememberCamera() {
    if (!this.scene || document.body.getAttribute("aria-busy") === "true") return;
    this.view.at = this.camera.at;
    history.replaceState(null, "", writeView(this.view));
  }
}
