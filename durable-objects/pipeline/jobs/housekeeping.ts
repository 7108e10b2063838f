import { PIPELINE } from '../../../src/recovery/faults.ts'
import { oldestPolled } from '../../../src/sync/polling.ts'
import { DAY } from '../../../src/time.ts'
import type { Job } from './job.ts'

/** Keeps storage flat, and moves the credentials to a new ENCRYPTION_KEY. */
export const housekeeping: Job = {
  uses: [],
  always: true,
  dueAt: ({ faults }, timer) => (faults.of(PIPELINE, ['perennial']).length > 0 ? null : timer),
  async run(pipeline) {
    pipeline.journal.prune(oldestPolled(pipeline.state.polling))
    for (const table of [pipeline.runs, pipeline.letters, pipeline.incidents, pipeline.errors]) table.prune()
    const resealed = await pipeline.vault.resealed()
    pipeline.update({ sealed: { ...pipeline.state.sealed, ...resealed } })
    return Date.now() + DAY
  },
}
