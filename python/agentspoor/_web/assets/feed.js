// A long list of which only the part near the viewport is in the document.
// Items are grouped in slabs; a slab that is not mounted is an empty box of about the right height.
"use strict";

class Feed {
  static SLAB = 24;
  static MARGIN = 600;

  constructor(scroller, draw, estimate) {
    Object.assign(this, { scroller, draw, estimate, items: [], slabs: [], mounted: new Set() });
    scroller.addEventListener("scroll", () => this.settle(), { passive: true });
    new ResizeObserver(() => this.settle()).observe(scroller);
  }

  setItems(items, whenEmpty) {
    this.items = items;
    this.mounted.clear();
    this.slabs = [];
    for (let start = 0; start < items.length; start += Feed.SLAB) {
      const slab = { element: h("div.slab"), items: items.slice(start, start + Feed.SLAB) };
      slab.element.style.height = `${slab.items.reduce((sum, item) => sum + this.estimate(item), 0)}px`;
      this.slabs.push(slab);
    }
    fill(this.scroller, items.length ? this.slabs.map((slab) => slab.element) : whenEmpty);
    this.scroller.scrollTop = 0;
    this.settle();
  }

  /** The element of an item, if it is mounted. */
  peek(index) {
    return this.slabs[Math.floor(index / Feed.SLAB)]?.element.children[index % Feed.SLAB];
  }

  redraw(index) {
    this.peek(index)?.replaceWith(this.draw(this.items[index]));
  }

  /** How far below the top of the viewport a mounted item starts. */
  offsetOf(index) {
    const element = this.peek(index);
    return (
      element && element.getBoundingClientRect().top - this.scroller.getBoundingClientRect().top
    );
  }

  /** Scroll so that an item starts `offset` pixels below the top. */
  place(index, offset) {
    // Mounting its neighbours moves it, and the second pass puts it back.
    for (let pass = 0; pass < 2; pass++) {
      this.mount(this.slabs[Math.floor(index / Feed.SLAB)]);
      this.scroller.scrollTop += this.offsetOf(index) - offset;
      this.settle();
    }
  }

  /** Scroll no further than it takes to read an item. */
  reveal(index) {
    const room = this.scroller.clientHeight;
    const offset = this.offsetOf(index);
    const margin = Math.min(56, room / 8);
    if (offset === undefined || offset > room + 80 || offset < -room)
      return this.place(index, margin);
    const lowest = Math.max(margin, room - this.peek(index).offsetHeight - 2 * margin);
    this.place(index, Math.min(Math.max(offset, margin), lowest));
  }

  /** The index of the first item in view, or -1. */
  top() {
    if (!this.slabs.length) return -1;
    const edge = this.scroller.getBoundingClientRect().top + 8;
    const slab = this.slabAt(edge);
    const rows = [...this.slabs[slab].element.children];
    return (
      slab * Feed.SLAB +
      Math.max(
        rows.findIndex((row) => row.getBoundingClientRect().bottom > edge),
        0,
      )
    );
  }

  slabAt(y) {
    const below = firstIndex(this.slabs, (slab) => slab.element.getBoundingClientRect().bottom > y);
    return Math.min(below, this.slabs.length - 1);
  }

  mount(slab) {
    if (this.mounted.has(slab)) return;
    fill(slab.element, slab.items.map(this.draw)).style.height = "";
    this.mounted.add(slab);
  }

  /** Mount what is near the viewport without moving what is in it, and drop what is far away. */
  settle() {
    if (!this.slabs.length || !this.scroller.clientHeight) return;
    const { scroller } = this;
    const view = scroller.getBoundingClientRect();
    const between = (top, bottom) => this.slabs.slice(this.slabAt(top), this.slabAt(bottom) + 1);
    for (;;) {
      const near = between(view.top - Feed.MARGIN, view.bottom + Feed.MARGIN);
      if (near.every((slab) => this.mounted.has(slab))) break;
      const atEnd =
        scroller.scrollTop > 0 && scroller.scrollHeight - scroller.scrollTop - view.height < 2;
      const inView = between(view.top, view.bottom);
      const anchor = (inView.find((slab) => this.mounted.has(slab)) ?? inView[0]).element;
      const before = anchor.getBoundingClientRect().top;
      for (const slab of near) this.mount(slab);
      const moved = atEnd ? scroller.scrollHeight : anchor.getBoundingClientRect().top - before;
      if (moved) scroller.scrollTop += moved;
    }
    for (const slab of this.mounted) {
      const { top, bottom, height } = slab.element.getBoundingClientRect();
      if (bottom > view.top - 8 * Feed.MARGIN && top < view.bottom + 8 * Feed.MARGIN) continue;
      slab.element.style.height = `${height}px`;
      slab.element.replaceChildren();
      this.mounted.delete(slab);
    }
  }
}

/** Binary search: the first index from which `holds` is true, or the length. */
function firstIndex(items, holds) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}
