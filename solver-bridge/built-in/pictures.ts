import type { PlotPanel, PlotSeries } from "../../plugins/sdk/index.js";

/** Values against their index, which starts at `first`. */
export function indexed(
  name: string,
  y: ArrayLike<number>,
  {
    style,
    first = 0,
    step = 1,
  }: Pick<PlotSeries, "style"> & { first?: number; step?: number } = {},
): PlotSeries {
  return { name, style, x: Float64Array.from(y, (_, index) => first + index * step), y };
}

export function panel(x: string, y: string, ...series: PlotSeries[]): PlotPanel {
  return { x: { label: x }, y: { label: y }, series };
}
