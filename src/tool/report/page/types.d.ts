// The data that page_data.cpp puts in the page, and the shapes that the scripts share.

type Unit = 'ns' | 'bytes' | 'ratio' | 'factor' | 'count' | 'bytes/s' | '1/s';

/** A figure, its interval where there is one, and both as they are to be shown. */
interface Measure { value: number; low?: number; high?: number; text: string; range?: string }

/** An axis's value. Sizes, durations and counts have a place on a scale. */
interface AxisValue { text: string; number?: number; unit?: Unit }

interface Trace { span_ns: number; latency_ns: number[]; idle_latency_ns: number[] }

interface RowOf<Axes, Metrics> {
  name: string;
  question: string;
  /** Google Benchmark's free text. */
  label: string;
  /** An index into the report's runs. */
  run: number;
  axes: Axes;
  metrics: Metrics;
  rounds: number;
  flags: string[];
  command: string;
  trace?: Trace;
}

/** Names are users' text, and so are never the keys of a plain object. */
type Row = RowOf<Map<string, AxisValue>, Map<string, Measure>>;

interface Run { name: string; environment: [string, string][] }
interface Absence { name: string; run: number; status: string; reason: string }

interface Ratio { name: string; metric: string; sides: string; verdict: string; value: number; low?: number; high?: number }
interface Ranking { name: string; metric: string; unit: Unit; sides: (Measure & { label: string; place: number })[] }

/** As in tracking/trend_text.cpp. `run` and `runs` are indices into the runs of the series' track. */
interface Change { run: number; is_creep: boolean; text: string }
interface Series {
  track: string;
  name: string;
  metric: string;
  unit: Unit;
  runs: number[];
  values: number[];
  changes: Change[];
}
interface HistoryData { has_menu: boolean; runs: Record<string, { name: string; date: string }[]>; series: Series[] }

/** What the schema says of a metric. `control` names the metric that is its control, or is empty. */
interface Meaning { unit: Unit; summary: string; control: string }

/** As in findings/topic.hpp. `rows` and `cited` are indices into the report's. */
interface TopicPlot {
  id: string;
  rows: number[];
  cited: number[];
  axes: string[];
  baseline: string;
  panels: { title: string; metric: string; first_part: string }[];
}

interface PageData {
  runs: Run[];
  meanings: [string, Meaning][];
  /** Each flag that a row can have, and a sentence that explains it. */
  flags: { name: string; explanation: string }[];
  rows: RowOf<[string, AxisValue][], [string, Measure][]>[];
  absences: Absence[];
}

/** How a series is drawn, and its entry in a legend. */
interface Look { name: string; colour: string; shape: import('chart.js').PointStyle; glyph: string; dash?: number[] }

/** `holds` is the range that must be in view where `min` or `max` is left to Chart.js. */
interface Axis { title: string; unit: Unit; log?: boolean; min?: number; max?: number; holds?: [number, number] }

/** A point, the interval along the measured axis, and what its tooltip says. */
interface Mark { x: number; y: number; low?: number; high?: number; tip: string; flagged?: boolean }

/** A label, with a figure for each series that has one. In a stacked bar, `first` is the part that comes first. */
interface Band { label: string; entries: { look: Look; measure: Measure; first?: Measure }[] }

interface Line { look: Look; marks: Mark[]; style?: Partial<import('chart.js').ChartDataset<'scatter'>> }

interface Column<T> { heading: string; isNumber?: boolean; key: (item: T) => number | string | undefined }

/** Rows that differ only in the axis along which they are drawn. */
interface Curve { look: Look; points: Row[] }

/** Offers a menu and returns what is chosen. It opens on the option that holds the first of `preferred`. */
type Choose = <T>(label: string, options: Map<string, T>, preferred?: unknown[]) => T;

type Draw<Data> = (body: HTMLElement, choose: Choose, data: Data) => void;
type DrawTopic = (body: HTMLElement, choose: Choose, plot: TopicPlot, rows: Row[], cited: Row[]) => void;

declare const Chart: typeof import('chart.js').Chart;
type Plot = import('chart.js').Chart;
type PlotPlugin = import('chart.js').Plugin;
