export interface PlotAxis {
  label: string;
  /** On a logarithmic axis, values that are not positive are left out. */
  logarithmic?: boolean;
}

export interface PlotSeries {
  name: string;
  /** `steps` holds each value until the next x. Default: `line`. */
  style?: "line" | "steps" | "points";
  x: ArrayLike<number>;
  /** A value that is not finite is left out. */
  y: ArrayLike<number>;
}

export interface PlotPanel {
  x: PlotAxis;
  y: PlotAxis;
  series: PlotSeries[];
  /** Dashed lines across the panel, each at an x or at a y. */
  rules?: ({ x: number; label?: string } | { y: number; label?: string })[];
}

/** A picture as data, with its panels from top to bottom. A series may be of any length. */
export interface Plot {
  title: string;
  panels: PlotPanel[];
}
