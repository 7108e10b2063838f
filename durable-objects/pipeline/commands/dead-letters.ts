import { conflict, invalid, notFound, Refusal } from '../../../src/model/refusal.ts'
import type { LetterAction } from '../../../src/model/views.ts'
import { streamNamed } from '../../../src/stripe/catalog/index.ts'
import { removeCredentials } from '../../../src/stripe/redact.ts'
import { addObject, rereadsFor, rereadTask, type Work } from '../../../src/stripe/rows.ts'
import { fileLetters } from '../letter-desk.ts'
import type { Pipeline } from '../pipeline.ts'
import type { DeadLetter } from '../tables/dead-letters.ts'
import { canRetry } from '../views/dead-letters.ts'
import { refuseIfDeleting } from './lifecycle.ts'

export interface Resolution {
  actor: string
  action: LetterAction
  reason: string
  payload?: Record<string, unknown>
}

export function findLetter({ letters }: Pipeline, id: string): DeadLetter {
  const letter = letters.find(id)
  if (!letter) throw notFound(`dead letter "${id}"`)
  return letter
}

function readFor({ operation, stream, objectId, parent }: DeadLetter, after: number) {
  return operation === 'prune' ? rereadTask(stream, '', objectId, after) : rereadTask(stream, objectId, parent, after)
}

function payloadFor(letter: DeadLetter, { action, payload }: Resolution): Record<string, unknown> | null {
  if (action === 'retry') {
    if (!canRetry(letter)) throw conflict('no_payload', 'This letter has no payload to retry. Use "refetch".')
    return letter.payload === null ? null : JSON.parse(letter.payload)
  }
  if (letter.operation !== 'put') throw conflict('no_payload', 'Only a row that was to be written can be replaced.')
  if (payload?.id !== letter.objectId)
    throw invalid(`payload: "replace" needs the whole object, with the id "${letter.objectId}"`)
  removeCredentials(payload)
  return payload
}

/** Writes under the letter's own span, so that a newer row stays. */
async function rewrite(pipeline: Pipeline, letter: DeadLetter, resolution: Resolution): Promise<void> {
  const { stream, objectId: id, parent, span } = letter
  const payload = payloadFor(letter, resolution)
  const streams = pipeline.streams.activeNames()
  const work: Work = { operations: [], tasks: [] }
  if (letter.operation === 'delete')
    work.operations.push({ kind: 'delete', stream, id, parent, span, json: letter.payload })
  else addObject(work, streamNamed(stream), { ...payload, id }, parent, { streams, span, deep: false, bare: false })

  const { effects, rejections } = await (await pipeline.destination()).write(work.operations, {
    streams,
    confirm: true,
  })
  const own = rejections.find(({ operation }) => operation.stream === stream && operation.id === id)
  pipeline.transact(() => {
    // A corrected payload that is rejected must not take the place of Stripe's.
    fileLetters(
      pipeline,
      rejections.filter((rejection) => rejection !== own || resolution.action === 'retry'),
    )
    pipeline.streams.countRows(effects)
    if (!own) for (const task of [...work.tasks, ...rereadsFor(effects)]) pipeline.addTask(task)
  })
  if (own) throw conflict('still_rejected', `The destination still rejects it: ${own.failure.message}`)
}

export async function resolveLetter(pipeline: Pipeline, id: string, resolution: Resolution): Promise<void> {
  const { actor, action, reason } = resolution
  refuseIfDeleting(pipeline)
  const letter = findLetter(pipeline, id)
  if (letter.resolvedAt !== null) throw conflict('already_resolved', `${id} is resolved already.`)
  if (resolution.payload && action !== 'replace') throw invalid('payload: only "replace" takes one')
  const writes = action !== 'complete' && action !== 'abandon'
  if (writes && !pipeline.streams.activeNames().includes(letter.stream)) {
    throw conflict(
      'stream_not_kept',
      `The stream "${letter.stream}" is skipped or removed. Resume it, or use "abandon".`,
    )
  }
  const record = (resolves: boolean, outcome = '') => {
    pipeline.letters.note(letter.number, actor, action, `${reason}${outcome}`, resolves)
    pipeline.audit.add(
      actor,
      `dead_letter.${action}`,
      `${id}: ${letter.objectId} in ${letter.stream}${outcome}`,
      reason,
    )
  }
  if (action === 'refetch') {
    const task = readFor(letter, letter.span.to)
    if (!task) throw conflict('no_parent', 'Its parent is not known, so it cannot be read. Reconcile the stream.')
    pipeline.addTask(task)
  } else if (writes) {
    await rewrite(pipeline, letter, resolution).catch((error) => {
      if (error instanceof Refusal && error.code === 'still_rejected') record(false, ' (rejected again)')
      throw error
    })
  }
  // A refetch closes when its read is written.
  record(action !== 'refetch')
}

export async function resolveLetters(pipeline: Pipeline, ids: string[], resolution: Resolution) {
  if (resolution.action === 'replace') throw invalid('action: "replace" takes one letter at a time')
  for (const id of ids) findLetter(pipeline, id)
  const data = []
  for (const id of new Set(ids)) {
    const error = await resolveLetter(pipeline, id, resolution).then(
      () => null,
      (error) => {
        if (!(error instanceof Refusal)) throw error
        return error.message
      },
    )
    data.push({ id, status: findLetter(pipeline, id).resolvedAt === null ? 'open' : 'resolved', error } as const)
  }
  return { data }
}
