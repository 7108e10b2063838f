import { streamNamed } from '../../../src/stripe/catalog/index.ts'
import { recordFailure } from '../fault-desk.ts'
import type { Pipeline } from '../pipeline.ts'
import { withdrawFromRuns } from '../run-desk.ts'
import { newStream } from '../tables/streams.ts'
import { earliest, type Job } from './job.ts'
import { writeSyncStatus } from './status.ts'

function copyAgain(pipeline: Pipeline, name: string): void {
  const { streams } = pipeline
  const skipped = streams.get(name)?.skipped ?? null
  withdrawFromRuns(pipeline, [name])
  // Tombstones and rows from events may be there by the time that it runs, so it sweeps.
  streams.set(name, { ...newStream(name, pipeline.stripeSecondAtMost), inherited: true, skipped })
}

/** Makes the tables, or brings them up to the catalog, and finds those that were emptied or dropped. */
export async function prepareDestination(pipeline: Pipeline): Promise<void> {
  const { streams, faults } = pipeline
  const destination = await pipeline.destination()
  const { location } = pipeline.state.settings.destination
  const before = streams.active()
  const { failures, populated } = await destination.prepare(
    before.map(({ name }) => streamNamed(name)),
    pipeline.mode,
    (name) => {
      if (streams.get(name)?.everPrepared) pipeline.transact(() => copyAgain(pipeline, name))
    },
  )
  if (location !== pipeline.state.settings.destination.location) return

  pipeline.transact(() => {
    for (const { name, rows, prepared, copied } of before) {
      const [stream, failure] = [streams.get(name), failures[name]]
      if (!stream) continue
      if (failure) {
        streams.update(name, { prepared: false })
        recordFailure(pipeline, name, failure)
        continue
      }
      if (!prepared) faults.remove(...faults.of(name, ['destination']))
      if (copied && rows > 0 && stream.rows > 0 && !populated.includes(name)) copyAgain(pipeline, name)
      const inherited = streams.get(name)?.inherited || (!prepared && populated.includes(name))
      streams.update(name, { prepared: true, everPrepared: true, inherited })
    }
  })
  // It records the mode, which must be there before any row is.
  if (!pipeline.state.prepared) await writeSyncStatus(pipeline)
  if (location === pipeline.state.settings.destination.location) pipeline.update({ prepared: true })
}

export const setup: Job = {
  uses: ['destination'],
  dueAt(pipeline, timer) {
    const unprepared = pipeline.streams.active().filter(({ prepared }) => !prepared)
    const retries = unprepared.map(({ name }) => pipeline.faults.retryAt(name))
    return earliest([timer, pipeline.state.prepared ? null : 0, ...retries])
  },
  async run(pipeline) {
    await prepareDestination(pipeline)
    return null
  },
}
