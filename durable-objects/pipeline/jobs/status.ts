import type { SyncStatus } from '../../../src/destinations/destination.ts'
import { PIPELINE } from '../../../src/recovery/faults.ts'
import { fingerprint } from '../../../src/secrets/hash.ts'
import { toSeconds } from '../../../src/time.ts'
import type { Pipeline } from '../pipeline.ts'
import { type Overview, overview } from '../views/overview.ts'
import type { Job } from './job.ts'

const secondsOf = (time: string | null) => (time === null ? null : toSeconds(Date.parse(time)))

function syncStatusOf(pipeline: Pipeline, { summary, streams }: Overview): SyncStatus {
  const { id, desired, polling } = pipeline.state
  const stoppedBy = desired === 'paused' ? 'The pipeline is paused.' : summary.error?.message
  const ours = streams.filter(({ name }) => desired !== 'deleted' && pipeline.streams.get(name)?.everPrepared)
  return {
    owner: pipeline.owner,
    pipeline: id,
    mode: pipeline.mode,
    completeThrough: polling.watermark,
    streams: ours.map(({ name, status, error, reason, complete_through, verified_at }) => ({
      name,
      status,
      completeThrough: secondsOf(complete_through),
      verifiedAt: secondsOf(verified_at),
      blockedBy: reason ?? error?.message ?? stoppedBy ?? null,
    })),
  }
}

export async function writeSyncStatus(pipeline: Pipeline): Promise<void> {
  const destination = await pipeline.destination()
  const current = syncStatusOf(pipeline, overview(pipeline))
  await destination.writeStatus(current)
  pipeline.updateTold({ syncStatus: fingerprint(JSON.stringify(current)) })
}

/** Keeps `_sync_status` current. It goes on while Stripe has the pipeline parked, so that SQL can see why. */
export const status: Job = {
  uses: [],
  always: true,
  dueAt(pipeline, _, overview) {
    const { prepared, desired, told } = pipeline.state
    if (!prepared || desired === 'deleted' || pipeline.faults.of(PIPELINE, ['destination', 'perennial']).length > 0)
      return null
    return told.syncStatus === fingerprint(JSON.stringify(syncStatusOf(pipeline, overview()))) ? null : 0
  },
  async run(pipeline) {
    await writeSyncStatus(pipeline)
    return null
  },
}
