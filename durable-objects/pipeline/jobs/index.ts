import { alerts } from './alerts.ts'
import { directory } from './directory.ts'
import { drain } from './drain.ts'
import { events } from './events.ts'
import { housekeeping } from './housekeeping.ts'
import { probe } from './probe.ts'
import { reads } from './reads.ts'
import { reconcile } from './reconcile.ts'
import { relist } from './relist.ts'
import { runs } from './runs.ts'
import { setup } from './setup.ts'
import { status } from './status.ts'
import { teardown } from './teardown.ts'
import { webhook } from './webhook.ts'

/** Those that are due together start in this order. */
export const JOBS = {
  setup,
  webhook,
  drain,
  reads,
  events,
  relist,
  reconcile,
  runs,
  probe,
  alerts,
  status,
  directory,
  housekeeping,
  teardown,
}

export type JobName = keyof typeof JOBS

export const JOB_NAMES = Object.keys(JOBS) as JobName[]
