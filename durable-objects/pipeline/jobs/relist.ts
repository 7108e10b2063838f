import { randomText } from '../../../src/secrets/random.ts'
import { streamNamed } from '../../../src/stripe/catalog/index.ts'
import { wholeRange } from '../../../src/sync/ranges.ts'
import { DAY, MINUTE, toSeconds } from '../../../src/time.ts'
import { attemptFor } from '../fault-desk.ts'
import type { Pipeline } from '../pipeline.ts'
import type { StreamState } from '../tables/streams.ts'
import { earliest, isDue, type Job } from './job.ts'

/** A row can appear in its list a little after its `created`. */
const OVERLAP_SECONDS = toSeconds(10 * MINUTE)
const WIDE_OVERLAP_SECONDS = toSeconds(DAY)
/** Listing from one row that has been open for years would read the whole stream each day, so those are read singly. */
const LISTED_BACK_SECONDS = toSeconds(35 * DAY)
const OLDER_OPEN_ROWS = 10

/** `open` asks for the still-changing rows too, and not only the new ones. */
export function wantRelist(pipeline: Pipeline, name: string, at: number, open: boolean): void {
  const stream = pipeline.streams.get(name)
  if (!stream || !streamNamed(name).relist) return
  const timer = open ? 'relistOpenAt' : 'relistNewAt'
  pipeline.streams.update(name, { [timer]: Math.min(stream[timer] ?? at, at) })
}

async function queueListing(pipeline: Pipeline, { name, listedThrough, relistOpenAt }: StreamState): Promise<void> {
  const stream = streamNamed(name)
  const now = toSeconds(pipeline.stripeNowMs)
  const open = isDue(relistOpenAt)
  const rows =
    open && stream.relist?.open
      ? await (await pipeline.destination()).openRows(stream, now - LISTED_BACK_SECONDS, OLDER_OPEN_ROWS)
      : null
  const recent = Math.min(listedThrough - (open ? WIDE_OVERLAP_SECONDS : OVERLAP_SECONDS), rows?.oldest ?? now)
  const range = wholeRange(stream.relist?.scope === 'recent' ? recent : null)
  pipeline.transact(() => {
    for (const pass of stream.passes.keys()) {
      pipeline.addTask({ kind: 'range', stream: name, name: randomText(6), pass, range, since: listedThrough })
    }
    for (const id of rows?.olderIds ?? []) pipeline.addTask({ kind: 'object', stream: name, id, parent: null })
    pipeline.streams.update(name, {
      listedThrough: now,
      relistNewAt: null,
      ...(open && { relistOpenAt: Date.now() + DAY }),
    })
  })
}

function dueAt(
  pipeline: Pipeline,
  { name, copied, unavailable, relistNewAt, relistOpenAt }: StreamState,
): number | null {
  const at = earliest([relistNewAt, relistOpenAt])
  if (at === null || !copied || unavailable) return null
  // A listing that is held would only pile up behind the last one.
  if (pipeline.holdOn(name) !== undefined && pipeline.tasks.dueAt(name) !== null) return null
  return Math.max(at, pipeline.faults.retryAt(name, ['destination', 'perennial']))
}

/** Lists again the streams whose events do not tell of every change. */
export const relist: Job = {
  uses: ['destination'],
  dueAt: (pipeline) => earliest(pipeline.streams.active().map((stream) => dueAt(pipeline, stream))),
  async run(pipeline) {
    for (const stream of pipeline.streams.active()) {
      const queue = () => queueListing(pipeline, stream)
      if (isDue(dueAt(pipeline, stream))) await attemptFor(pipeline, stream.name, queue, () => [])
    }
    return null
  },
}
