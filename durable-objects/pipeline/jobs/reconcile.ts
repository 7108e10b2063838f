import { HOUR } from '../../../src/time.ts'
import { queueRun } from '../run-desk.ts'
import type { Job } from './job.ts'

/** Its timer stands through a pause, so an overdue reconcile follows the resume. */
export const reconcile: Job = {
  uses: [],
  run(pipeline) {
    const names = pipeline.streams.activeNames()
    if (names.length > 0) pipeline.transact(() => queueRun(pipeline, 'reconcile', names, 'The schedule'))
    return Date.now() + pipeline.state.settings.reconcile.interval_hours * HOUR
  },
}
