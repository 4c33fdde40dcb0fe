// Mouse and touch: one pointer draws or pans, two pinch, and the wheel zooms.

export function watchPointers(screen, { canDraw, onStroke, onMove, onHover }) {
  const { canvas, camera } = screen;
  const pointers = new Map();
  const pixelOf = (event) => [event.offsetX, event.offsetY];
  const middle = (pixels) => [0, 1].map((axis) => pixels.reduce((sum, pixel) => sum + pixel[axis], 0) / pixels.length);
  const spread = ([a, b]) => (b ? Math.max(Math.hypot(a[0] - b[0], a[1] - b[1]), 1) : 1);

  function extendStroke(from, to) {
    const parts = Math.ceil(Math.hypot(to[0] - from[0], to[1] - from[1]) / 2 ** (camera.zoom - 1)) || 1;
    const { cells } = screen.stroke;
    for (let k = 1; k <= parts; k++) {
      const cell = camera.blockAt(from.map((value, axis) => value + ((to[axis] - value) * k) / parts));
      if (String(cell) !== String(cells.at(-1))) cells.push(cell);
    }
    screen.paint();
  }

  canvas.addEventListener("pointerdown", (event) => {
    const pixel = pixelOf(event);
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixel);
    const draws = pointers.size === 1 && event.button === 0 && !event.shiftKey && canDraw();
    screen.stroke = draws ? { alive: !screen.isAlive(camera.blockAt(pixel)), cells: [] } : null;
    if (draws) extendStroke(pixel, pixel);
  });

  canvas.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), pixelOf(event)];
    onHover(to);
    if (!from) return;
    const before = [...pointers.values()];
    const after = [...pointers.set(event.pointerId, to).values()];
    if (screen.stroke) return extendStroke(from, to);
    camera.pan(middle(after).map((value, axis) => value - middle(before)[axis]));
    camera.zoomBy(Math.log2(spread(after) / spread(before)), middle(after));
    onMove();
  });

  for (const type of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(type, async (event) => {
      const { stroke } = screen;
      if (!pointers.delete(event.pointerId) || !stroke) return;
      if (type === "pointerup") await onStroke(stroke);
      if (screen.stroke === stroke) screen.stroke = null;
      screen.paint();
    });
  }

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
    camera.zoomBy(Math.min(Math.max(-pixels / 250, -1), 1), pixelOf(event));
    onMove();
  }, { passive: false });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}
