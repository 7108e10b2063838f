import { attempt, type Dependency, type Failure, FailureError } from '../../../src/recovery/failure.ts'
import { type Fault, heldUntil, PIPELINE } from '../../../src/recovery/faults.ts'
import { ACCOUNT_PATH } from '../../../src/stripe/account.ts'
import { parsePage } from '../../../src/stripe/answer.ts'
import { streamNamed } from '../../../src/stripe/catalog/index.ts'
import { stripeFailure } from '../../../src/stripe/errors.ts'
import { expansionsOf } from '../../../src/stripe/rows.ts'
import { expandSubject } from '../../reading/connection.ts'
import { recordFailure } from '../fault-desk.ts'
import type { Pipeline } from '../pipeline.ts'
import { streamOf } from '../views/errors.ts'
import { earliest, isDue, type Job } from './job.ts'
import { prepareDestination } from './setup.ts'
import { writeSyncStatus } from './status.ts'

const CHECKS: Record<Dependency, (pipeline: Pipeline) => Promise<unknown>> = {
  async stripe(pipeline) {
    const { response, text } = await pipeline.callStripe('probe', 'GET', ACCOUNT_PATH)
    if (!response.ok) throw new FailureError(stripeFailure(response, text))
  },
  // A write, since a database that is full or read-only still answers a query.
  destination: (pipeline) => (pipeline.state.prepared ? writeSyncStatus(pipeline) : prepareDestination(pipeline)),
  perennial: (pipeline) => pipeline.vault.config(),
}

/** Any answer at all shows that the dependency is up, unless it is one that stops the whole pipeline. */
const showsItIsDown = ({ failure_type, scope, code }: Failure) =>
  scope === 'pipeline' || (failure_type === 'transient_error' && code !== 'throttled')

const isTransientOf = (dependency: Dependency, { failure }: Fault) =>
  failure.dependency === dependency && failure.failure_type === 'transient_error'

/** A subject that has failed two rounds running may be the first sign that its whole dependency is out. */
const isSuspect = ({ faults }: Pipeline, fault: Fault) =>
  fault.rounds >= 2 &&
  !fault.probed &&
  fault.subject !== PIPELINE &&
  fault.failure.code !== 'throttled' &&
  (isTransientOf('stripe', fault) || isTransientOf('destination', fault)) &&
  faults.of(PIPELINE, [fault.failure.dependency]).length === 0

function dueAt(pipeline: Pipeline, fault: Fault): number | null {
  if (fault.subject === PIPELINE) return heldUntil(fault)
  if (pipeline.faults.of(PIPELINE).some(({ level }) => level === 'parked')) return null
  if (fault.subject === expandSubject(streamOf(fault.subject) ?? '')) return pipeline.mayRead ? heldUntil(fault) : null
  return isSuspect(pipeline, fault) ? 0 : null
}

async function probeDependency(pipeline: Pipeline, fault: Fault): Promise<void> {
  const { faults } = pipeline
  const { dependency } = fault.failure
  const { epoch } = pipeline.state
  const outcome = await attempt(() => CHECKS[dependency](pipeline))
  if (epoch !== pipeline.state.epoch) return
  const suspects = faults.all().filter((other) => isSuspect(pipeline, other) && other.failure.dependency === dependency)
  for (const suspect of suspects) faults.save({ ...suspect, probed: true })

  if (!outcome.ok && showsItIsDown(outcome.failure)) {
    const { failure } = outcome
    // The probe is part of the round that made it suspect.
    const history = { ...fault, level: 'retrying', rounds: fault.rounds - 1, retryAt: 0 } as const
    recordFailure(pipeline, PIPELINE, failure, fault.subject === PIPELINE ? undefined : history)
    // It failed on something else first, such as the gate or the credentials.
    if (failure.dependency !== dependency && fault.subject === PIPELINE)
      recordFailure(pipeline, PIPELINE, fault.failure)
  } else if (fault.subject === PIPELINE) {
    faults.remove(fault)
    for (const other of faults.all()) if (isTransientOf(dependency, other)) faults.remove(other)
  }
}

async function probeExpansion(pipeline: Pipeline, fault: Fault): Promise<void> {
  const stream = streamNamed(streamOf(fault.subject) ?? '')
  const expand = expansionsOf(stream, { streams: pipeline.streams.activeNames(), deep: true }).map(
    (field) => `data.${field}`,
  )
  const params = { ...stream.passes[0], limit: 1, expand }
  const outcome = await attempt(async () => parsePage(await pipeline.callStripe('probe', 'GET', stream.path, params)))
  if (outcome.ok) pipeline.faults.remove(fault)
  else
    recordFailure(
      pipeline,
      fault.subject,
      outcome.failure.dependency === 'stripe' ? { ...outcome.failure, scope: 'stream' } : fault.failure,
    )
}

/** The circuit breaker: a failed probe opens it for the whole dependency, and only a probe or a signal closes it. */
export const probe: Job = {
  uses: [],
  always: true,
  dueAt: (pipeline) =>
    pipeline.state.desired === 'paused' ? null : earliest(pipeline.faults.all().map((fault) => dueAt(pipeline, fault))),
  async run(pipeline) {
    const fault = pipeline.faults.all().find((fault) => isDue(dueAt(pipeline, fault)))
    if (fault?.subject.endsWith(expandSubject(''))) await probeExpansion(pipeline, fault)
    else if (fault) await probeDependency(pipeline, fault)
    return null
  },
}
