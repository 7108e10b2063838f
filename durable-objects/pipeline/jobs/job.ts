import type { Dependency } from '../../../src/recovery/failure.ts'
import type { Pipeline } from '../pipeline.ts'
import type { Overview } from '../views/overview.ts'
import type { JobName } from './index.ts'

/** One kind of work that a pipeline does by itself. It is bounded, and may be cut off and repeated at any point. */
export interface Job {
  /** It waits while one of these is out, and while the pipeline is parked. */
  uses: Dependency[]
  /** Whether it goes on while the pipeline is paused or being deleted. */
  always?: true
  /** For a job whose time follows from the pipeline's state, and not from its timer alone. */
  dueAt?(pipeline: Pipeline, timer: number | null, overview: () => Overview): number | null
  /** Gives its timer's next time. What it throws becomes a fault with the job's name as its subject. */
  run(pipeline: Pipeline, crashes: number): Promise<number | null> | number | null
}

export const CALLS_STRIPE: JobName[] = ['webhook', 'events', 'reads', 'probe']

export const isDue = (at: number | null) => at !== null && at <= Date.now()

export function earliest(times: (number | null | undefined)[]): number | null {
  const at = Math.min(...times.filter((time) => typeof time === 'number'))
  return Number.isFinite(at) ? at : null
}
