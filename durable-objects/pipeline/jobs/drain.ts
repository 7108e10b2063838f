import { takenOf } from '../../../src/destinations/write.ts'
import { BUDGET, PLATFORM } from '../../../src/limits.ts'
import { type Dependency, systemError } from '../../../src/recovery/failure.ts'
import { streamNamed } from '../../../src/stripe/catalog/index.ts'
import { landedOf } from '../../../src/stripe/landed.ts'
import { addObject, childrenTask, isWhole, rereadsFor, rereadTask, type Work } from '../../../src/stripe/rows.ts'
import { sum } from '../../../src/sum.ts'
import { coalesce } from '../../../src/sync/coalesce.ts'
import { eventSpan } from '../../../src/sync/span.ts'
import type { Task } from '../../../src/sync/task.ts'
import { DAY, MINUTE, toSeconds } from '../../../src/time.ts'
import { attemptFor } from '../fault-desk.ts'
import { setAside } from '../letter-desk.ts'
import type { Pipeline } from '../pipeline.ts'
import type { InboxEntry } from '../tables/inbox.ts'
import { earliest, isDue, type Job } from './job.ts'
import { wantRelist } from './relist.ts'

const BATCH_EVENTS = 512
/** After a failure, in case it was the size of the batch that the database could not bear. */
const RETRIED_BATCH_EVENTS = 32
/** Each crash quarters the batch. A batch of one that has crashed twice more is set aside. */
const CRASHES_TO_SET_ASIDE = 7
/** A batch with a bad row takes many queries. */
const BATCHES_PER_SLICE = PLATFORM.d1QueriesPerInvocation / 5
/** A busy account's money moves all the time, and one listing a minute covers it. */
const RELIST_DELAY_MS = 1 * MINUTE
/**
 * A few large batches cost less than many small ones, so it waits between rounds, for longer the more the last one took.
 * The wait builds up only past 250 events a second.
 */
const LINGER_PER_EVENT_MS = 4
const MAX_LINGER_MS = 100
const USES: Dependency[] = ['destination', 'perennial']

function childrenTaskFor({ stream, objectId, created }: InboxEntry): Task | null {
  if (streamNamed(stream).parent?.bound) return rereadTask(stream, '', objectId, created)
  return { ...childrenTask(stream, objectId, null), after: created, since: created - 1, gte: created - toSeconds(DAY) }
}

function workFor(pipeline: Pipeline, name: string, entries: InboxEntry[]): Work {
  const stream = streamNamed(name)
  const streams = pipeline.streams.activeNames()
  const work: Work = { operations: [], tasks: [] }
  const reads = entries.filter(({ kind }) => kind === 'children').map(childrenTaskFor)
  const changes = entries.filter(({ kind }) => kind !== 'children' && kind !== 'relist')
  for (const verdict of coalesce(changes, pipeline.streams.get(name)?.trustedAfter ?? 0)) {
    const { apply } = verdict
    let { read } = verdict
    if (apply?.kind === 'delete') {
      const { objectId: id, parent, json, created } = apply
      work.operations.push({ kind: 'delete', stream: name, id, parent, json, span: eventSpan(created) })
    } else if (apply?.json) {
      const object = JSON.parse(apply.json)
      const reading = { streams, span: eventSpan(apply.created), deep: false, bare: false }
      // A child stream may have been added since the event was stored.
      if (isWhole(stream, object, streams)) addObject(work, stream, object, apply.parent, reading)
      else read = apply
    }
    if (read) reads.push(rereadTask(name, read.objectId, read.parent, read.created))
  }
  return { ...work, tasks: reads.filter((task) => task !== null) }
}

/** Gives how many events it took, and whether the destination was shown to take rows. */
async function applyBatch(pipeline: Pipeline, name: string, limit: number) {
  const destination = await pipeline.destination()
  const { location } = pipeline.state.settings.destination
  const failing = pipeline.faults.of(name, ['destination']).length > 0
  const entries = pipeline.inbox.batch(name, failing ? Math.min(limit, RETRIED_BATCH_EVENTS) : limit)
  const { operations, tasks } = workFor(pipeline, name, entries)
  const streams = pipeline.streams.activeNames()
  const { effects, rejections } = await destination.write(operations, { streams, confirm: true })
  if (location !== pipeline.state.settings.destination.location) return { events: 0, landed: false }

  const taken = takenOf(operations, rejections)
  const landed = taken.some(({ kind }) => kind !== 'prune')
  pipeline.transact(() => {
    pipeline.inbox.remove(name, entries)
    pipeline.journal.record(entries, pipeline.stripeNowMs)
    for (const task of [...tasks, ...rereadsFor(effects)]) pipeline.addTask(task)
    if (entries.some(({ kind }) => kind === 'relist')) wantRelist(pipeline, name, Date.now() + RELIST_DELAY_MS, false)
    pipeline.streams.countRows(effects)
    setAside(pipeline, rejections, !landed)
    for (const operation of pipeline.letters.oldestOpen(streams) ? taken : []) {
      pipeline.letters.closeSuperseded(landedOf([operation], operation.span, streams))
    }
  })
  return { events: entries.length, landed }
}

/** Takes out, unread, the event that keeps killing the object. */
function setAsideOldest(pipeline: Pipeline, name: string): void {
  const entry = pipeline.inbox.oldest(name)
  if (!entry) return
  const failure = systemError('perennial', 'crash_loop', `Applying ${entry.eventId} crashed the pipeline each time.`)
  const operation = {
    kind: 'read',
    stream: name,
    id: entry.objectId,
    parent: entry.parent,
    span: eventSpan(entry.created),
  } as const
  pipeline.transact(() => {
    pipeline.inbox.remove(name, [entry])
    pipeline.journal.record([entry], pipeline.stripeNowMs)
    setAside(pipeline, [{ operation, failure }], false)
  })
}

const readyAt = (pipeline: Pipeline, name: string) =>
  pipeline.isWritable(name) ? pipeline.faults.retryAt(name, USES) : Number.POSITIVE_INFINITY

/** `sizes` are those of the last round's batches. A large one says that there is a backlog to work off. */
async function linger(sizes: number[]): Promise<void> {
  if (sum(sizes) <= 1 || Math.max(...sizes) >= BATCH_EVENTS / 4) return
  await scheduler.wait(Math.min(sum(sizes) * LINGER_PER_EVENT_MS, MAX_LINGER_MS))
}

const mayDrain = ({ state, faults }: Pipeline) =>
  state.desired === 'active' && state.prepared && !faults.stops(['destination'])

/** Applies the inbox, a batch of each stream in turn, so that one stream's backlog or failure delays no other. */
export const drain: Job = {
  uses: ['destination'],
  dueAt: (pipeline) =>
    mayDrain(pipeline) ? earliest(pipeline.inbox.streams().map((name) => readyAt(pipeline, name))) : null,
  async run(pipeline, crashes) {
    const endAt = Date.now() + BUDGET.sliceMs
    const limit = Math.max(1, BATCH_EVENTS >> Math.min(2 * crashes, 30))
    let batches = 0
    const mayGoOn = () => batches < BATCHES_PER_SLICE && Date.now() < endAt && mayDrain(pipeline)
    const isReady = (name: string) => isDue(readyAt(pipeline, name))
    while (mayGoOn()) {
      const ready = pipeline.inbox.streams().filter(isReady)
      if (!ready[0]) break
      if (crashes >= CRASHES_TO_SET_ASIDE) {
        setAsideOldest(pipeline, ready[0])
        break
      }
      const sizes: number[] = []
      // After a crash it keeps to one stream, so that the oldest event is the one that was being applied.
      for (const name of crashes === 0 ? ready : [ready[0]]) {
        if (!mayGoOn() || !isReady(name)) continue
        const apply = () => applyBatch(pipeline, name, limit)
        const outcome = await attemptFor(pipeline, name, apply, ({ landed }) => (landed ? USES : []))
        if (outcome.ok) sizes.push(outcome.value.events)
        // The reads that a long drain queues should not wait for its end.
        if (++batches % 10 === 0) pipeline.scheduler.pump('start', 'reads')
      }
      await linger(sizes)
    }
    return null
  },
}
