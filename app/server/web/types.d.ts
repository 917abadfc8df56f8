// What the server's routes answer, as far as the page reads it. Unknown is null.

type Amount = number | null;

interface Identity {
  id: string;
  host: string | null;
  name: string | null;
  kind: string;
}

export interface Device extends Identity {
  memory_total_bytes: Amount;
  memory_free_bytes: Amount;
  memory_low_bytes: Amount;
  memory_high_bytes: Amount;
  scheduler_state: string | null;
  target: string | null;
  driver: string | null;
  health: string;
  faults: string[];
  utilisation_percent: Amount;
  index: Amount;
  mig_parent: string | null;
  mig_profile: string | null;
}

interface Reason {
  code: string;
  text: string;
}

export interface Performance {
  bound: string | null;
  kernel_seconds_min: Amount;
  end_to_end_seconds_min: Amount;
  precision: string | null;
  intensity: Amount;
  peak_flops: Amount;
  peak_flops_source: string | null;
  peak_bytes_per_second: Amount;
  peak_bytes_source: string | null;
  deadline: string | null;
  cpu: {seconds_min: Amount} | null;
  assumptions: string[];
  missing: string[];
}

export interface Assessment extends Identity {
  assessment: string;
  verdict: string;
  reasons: Reason[];
  assumptions: string[];
  warnings: string[];
  penalties: string[];
  confidence: Record<string, Amount>;
  performance?: Performance | null;
  decode?: {tokens_per_second_max: Amount; full_context_tokens_per_second_max: Amount} | null;
  bottlenecks?: string[];
}

interface Model {
  architecture: string | null;
  engine: string | null;
  train: string | null;
  dtype: string | null;
  quantization: string | null;
  context: Amount;
  batch: Amount;
  breakdown: {name: string; low_bytes: number; high_bytes: number}[];
  assumptions: string[];
}

export interface Workload {
  id: string;
  gpus: number;
  nodes: number;
  needs: string[];
  allow_cpu: boolean;
  memory_bytes: Amount;
  memory_low_bytes?: Amount;
  memory_high_bytes?: Amount;
  parameters?: Amount;
  model?: Model;
  amdahl_speedup_max?: Amount;
  amdahl_limit?: Amount;
  gustafson_speedup?: Amount;
  serial_fraction?: Amount;
  scaling?: {
    configuration: string;
    model: string | null;
    devices: number;
    seconds: Amount;
    speedup: Amount;
  }[];
}

export interface Report {
  verdict: string;
  workload: Workload;
  placement: string[];
  reasons: Reason[];
  devices: Assessment[];
  assumptions: string[];
  not_checked: string[];
  warnings: string[];
  overall_confidence: Amount;
  not_established: string[];
  weakest_link: string | null;
  funnel: {text: string; removed: number; left: number}[];
  max: {option: string; value: Amount; bound: string} | null;
  suggestions: string[];
  /** From the answer's headers: what the command would print on standard error. */
  notes: string[];
}

export interface JobOption {
  name: string;
  value: string | null;
  help: string;
}

export interface Term {
  type: "uri" | "literal" | "bnode";
  value: string;
}

export interface Results {
  head: {vars?: string[]};
  results?: {bindings: Record<string, Term>[]};
  boolean?: boolean;
}

export interface Step {
  kind: string;
  children: Step[];
  fact?: string;
  subject?: Term | null;
  predicate?: Term | null;
  object?: Term | null;
  rule?: string;
  text?: string;
  origin?: string;
  line?: number;
  confidence?: Amount;
  possible?: boolean;
  truncated?: boolean;
}

export interface Explanation {
  holds: boolean;
  confidence: Amount;
  proof: Step;
}

export interface Change {
  kind: string;
  time: string;
  host: string | null;
  subject: string | null;
  property: string | null;
  before: string | null;
  after: string | null;
}

export interface Answer {
  answer: string;
  reading: string | null;
  understood: boolean;
  evidence: string[];
  next: string[];
  confidence: Amount;
}

interface Editor {
  getValue(): string;
  setValue(text: string): void;
  refresh(): void;
}

declare global {
  interface Window {
    CodeMirror?: {(parent: HTMLElement, options: object): Editor; modes: Record<string, unknown>};
  }
}
