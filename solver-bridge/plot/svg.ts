import {
  clip,
  oneLine,
  type Plot,
  type PlotPanel,
  type PlotSeries,
} from "../../plugins/sdk/index.js";
import { type Scale, scaleOf } from "./scale.js";

const WIDTH = 800;
const [LEFT, RIGHT] = [84, 770];
const [TITLE_HEIGHT, PANEL_HEIGHT] = [36, 310];
/** Within a panel. Above it is the legend, and below it the axis. */
const [TOP, BOTTOM] = [26, 262];
const LABEL_LENGTH = 90;
const MAX_RULES = 200;
/** Told apart also by those who confuse red and green. */
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

type Point = [x: number, y: number];

interface Frame {
  x: Scale;
  y: Scale;
}

const pixel = (value: number): number => Math.round(value * 10) / 10;
const across = ({ x }: Frame, value: number) => pixel(LEFT + x.place(value) * (RIGHT - LEFT));
const down = ({ y }: Frame, value: number) => pixel(BOTTOM - y.place(value) * (BOTTOM - TOP));

/** Whatever it holds stays text, and well-formed XML. */
function escaped(words: string): string {
  return clip(oneLine(words), LABEL_LENGTH)
    .replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function text([x, y]: Point, words: string, anchor = "middle", more = ""): string {
  return `<text x="${x}" y="${y}" text-anchor="${anchor}"${more}>${escaped(words)}</text>`;
}

function tickLabel(value: number): string {
  const size = Math.abs(value);

  return size !== 0 && (size < 1e-4 || size >= 1e7) ? value.toExponential() : String(value);
}

function* pointsOf(frame: Frame, { x, y }: PlotSeries): Generator<Point> {
  for (let i = 0; i < x.length; i++) {
    const point: Point = [across(frame, x[i] ?? Number.NaN), down(frame, y[i] ?? Number.NaN)];

    if (!Number.isNaN(point[0] + point[1])) yield point;
  }
}

/** Of the points in one column of pixels, the first, the highest, the lowest and the last. */
function thinned(points: Iterable<Point>): Point[] {
  const columns: [first: Point, high: Point, low: Point, last: Point][] = [];

  for (const point of points) {
    const column = columns.at(-1);

    if (!column || Math.floor(column[0][0]) !== Math.floor(point[0])) {
      columns.push([point, point, point, point]);
      continue;
    }

    if (point[1] < column[1][1]) column[1] = point;
    if (point[1] > column[2][1]) column[2] = point;
    column[3] = point;
  }

  return columns.flatMap((column) => [...new Set(column)]);
}

function curve(frame: Frame, series: PlotSeries, colour: string): string {
  const pen = `fill="none" stroke="${colour}" stroke-linecap="round" stroke-linejoin="round"`;

  if (series.style === "points" || series.x.length === 1) {
    const dots = new Set<string>();
    for (const [x, y] of pointsOf(frame, series)) dots.add(`M${Math.round(x)} ${Math.round(y)}h0`);

    const size = dots.size > 500 ? 2.5 : 5;

    return `<path d="${[...dots].join("")}" ${pen} stroke-width="${size}" opacity="0.6"/>`;
  }

  const moves = thinned(pointsOf(frame, series)).map(([x, y], i) => {
    if (i === 0) return `M${x} ${y}`;

    return series.style === "steps" ? `H${x}V${y}` : `L${x} ${y}`;
  });

  return `<path d="${moves.join("")}" ${pen} stroke-width="1.5"/>`;
}

function axes(frame: Frame, panel: PlotPanel): string[] {
  const xs = frame.x.ticks.map((tick) => ({ tick, at: across(frame, tick) }));
  const ys = frame.y.ticks.map((tick) => ({ tick, at: down(frame, tick) }));
  const grid = [
    ...xs.map(({ at }) => `M${at} ${TOP}V${BOTTOM}`),
    ...ys.map(({ at }) => `M${LEFT} ${at}H${RIGHT}`),
  ];

  return [
    `<path d="${grid.join("")}" stroke="#e5e5e5"/>`,
    `<path d="M${LEFT} ${TOP}V${BOTTOM}H${RIGHT}" fill="none" stroke="#888"/>`,
    ...xs.map(({ tick, at }) => text([at, BOTTOM + 17], tickLabel(tick))),
    ...ys.map(({ tick, at }) => text([LEFT - 7, at + 4], tickLabel(tick), "end")),
    text([(LEFT + RIGHT) / 2, BOTTOM + 36], panel.x.label),
    text([-(TOP + BOTTOM) / 2, 18], panel.y.label, "middle", ' transform="rotate(-90)"'),
  ];
}

function rules(frame: Frame, { rules: all = [] }: PlotPanel): string[] {
  return all.slice(0, MAX_RULES).flatMap((rule) => {
    const at = "x" in rule ? across(frame, rule.x) : down(frame, rule.y);
    if (Number.isNaN(at)) return [];

    const line = "x" in rule ? `M${at} ${TOP}V${BOTTOM}` : `M${LEFT} ${at}H${RIGHT}`;
    const place: Point = "x" in rule ? [at + 4, BOTTOM - 6] : [RIGHT - 4, at - 4];
    const label = rule.label ? [text(place, rule.label, "x" in rule ? "start" : "end")] : [];

    return [`<path d="${line}" stroke="#555" stroke-dasharray="4 4"/>`, ...label];
  });
}

const colourOf = (index: number): string => COLOURS[index % COLOURS.length] ?? "";

function legend({ series }: PlotPanel): string[] {
  if (series.length < 2) return [];

  const entries = series.map(
    ({ name }, i) =>
      `<tspan dx="${i === 0 ? 0 : 16}" fill="${colourOf(i)}">■</tspan> ${escaped(name)}`,
  );

  return [`<text x="${LEFT}" y="${TOP - 9}">${entries.join("")}</text>`];
}

function panelOf(panel: PlotPanel, index: number): string[] {
  const { series, rules: all = [] } = panel;
  const ruledX = all.flatMap((rule) => ("x" in rule ? rule.x : []));
  const ruledY = all.flatMap((rule) => ("y" in rule ? rule.y : []));
  const frame = {
    x: scaleOf(panel.x, [ruledX, ...series.map(({ x }) => x)], 0.01),
    y: scaleOf(panel.y, [ruledY, ...series.map(({ y }) => y)], 0.05),
  };

  return [
    `<g transform="translate(0 ${TITLE_HEIGHT + index * PANEL_HEIGHT})">`,
    ...axes(frame, panel),
    ...series.map((each, i) => curve(frame, each, colourOf(i))),
    ...rules(frame, panel),
    ...legend(panel),
    "</g>",
  ];
}

export function toSvg({ title, panels }: Plot): string {
  const height = TITLE_HEIGHT + panels.length * PANEL_HEIGHT;
  const size = `width="${WIDTH}" height="${height}"`;
  const font = 'font-family="system-ui, sans-serif" font-size="12" fill="#222"';

  return [
    `<svg xmlns="http://www.w3.org/2000/svg" role="img" ${size} viewBox="0 0 ${WIDTH} ${height}" ${font}>`,
    `<title>${escaped(title)}</title>`,
    `<rect ${size} fill="#fff"/>`,
    text([WIDTH / 2, 24], title, "middle", ' font-size="15" font-weight="600"'),
    ...panels.flatMap(panelOf),
    "</svg>\n",
  ].join("\n");
}
