import { toList } from '../../../src/model/fields.ts'
import type { Call, Output, PipelineOperationName } from '../../../src/model/operations.ts'
import { conflict, notFound } from '../../../src/model/refusal.ts'
import { streamNamed } from '../../../src/stripe/catalog/index.ts'
import { numberOf } from '../../shared/ids.ts'
import { RawJson } from '../../shared/reply.ts'
import { incidentView } from '../incident-desk.ts'
import type { Pipeline } from '../pipeline.ts'
import { activityView } from '../views/activity.ts'
import { letterView } from '../views/dead-letters.ts'
import { pipelineView } from '../views/overview.ts'
import { reportView } from '../views/report.ts'
import { runView } from '../views/runs.ts'
import { findLetter, resolveLetter, resolveLetters } from './dead-letters.ts'
import { acknowledge, assign, sendTestAlert } from './incidents.ts'
import { beginTeardown, requestCatchUp, requestReconcile } from './lifecycle.ts'
import { signal } from './signals.ts'
import { controlStream } from './streams.ts'
import { update } from './update.ts'
import { createUpdatesSecret } from './updates-hook.ts'

type Handlers = {
  [Name in PipelineOperationName]: (
    pipeline: Pipeline,
    call: Call<Name>,
  ) => Output<Name> | RawJson | Promise<Output<Name> | RawJson>
}

const causeOf = ({ actor }: Pick<Call, 'actor'>, { reason }: { reason?: string }) => ({ actor: actor.name, reason })

/** Makes a change in one transaction, and answers with the pipeline. */
function changing(pipeline: Pipeline, change: () => void) {
  pipeline.transact(change)
  return pipelineView(pipeline)
}

export const HANDLERS: Handlers = {
  getPipeline: pipelineView,
  async updatePipeline(pipeline, { body, actor }) {
    await update(pipeline, body, actor)
    return pipelineView(pipeline)
  },
  deletePipeline: (pipeline, call) =>
    changing(pipeline, () => beginTeardown(pipeline, causeOf(call, call.query), call.query.force ?? false)),
  sendSignal: (pipeline, { params, actor, body }) => ({
    signal: params.name,
    cleared: pipeline.transact(() => signal(pipeline, params.name, actor.name, body.reason)),
  }),
  reconcile: (pipeline, call) =>
    pipeline.transact(() =>
      requestReconcile(
        pipeline,
        call.body.streams?.map(({ name }) => name),
        causeOf(call, call.body),
      ),
    ),
  catchUp: (pipeline, call) => changing(pipeline, () => requestCatchUp(pipeline, causeOf(call, call.body))),
  controlStream: (pipeline, call) =>
    changing(pipeline, () => controlStream(pipeline, call.params.name, call.params.command, causeOf(call, call.body))),

  listRuns: ({ runs }, { query }) => toList(runs.list(query).map(runView), query.limit),
  getRun({ runs }, { params }) {
    const run = runs.find(numberOf.id('run', params.run))
    if (!run) throw notFound(`run "${params.run}"`)
    return runView(run)
  },
  async listRecords(pipeline, { params, query }) {
    const stream = pipeline.streams.get(params.name)
    if (!stream) throw notFound(`stream "${params.name}" in this pipeline`)
    if (!stream.everPrepared) {
      const fault = pipeline.faults.blocking(stream.name)
      if (fault) throw conflict(fault.failure.code, fault.failure.message)
      return { data: [], has_more: false }
    }
    const destination = await pipeline.destination()
    const { json, hasMore } = await destination.records(
      streamNamed(stream.name),
      query.starting_after ?? '',
      query.limit,
    )
    return new RawJson(`{"data":[${json.join(',')}],"has_more":${hasMore}}`)
  },

  listDeadLetters: (pipeline, { query }) =>
    toList(
      pipeline.letters.list(query).map((letter) => letterView(pipeline, letter)),
      query.limit,
    ),
  getDeadLetter: (pipeline, { params }) => letterView(pipeline, findLetter(pipeline, params.letter)),
  async resolveDeadLetter(pipeline, { params, body, actor }) {
    await resolveLetter(pipeline, params.letter, { ...body, actor: actor.name })
    return letterView(pipeline, findLetter(pipeline, params.letter))
  },
  resolveDeadLetters: (pipeline, { body, actor }) => resolveLetters(pipeline, body.ids, { ...body, actor: actor.name }),

  listIncidents: ({ incidents }, { query }) => toList(incidents.list(query).map(incidentView), query.limit),
  acknowledgeIncident: (pipeline, call) => acknowledge(pipeline, call.params.incident, causeOf(call, call.body)),
  assignIncident: (pipeline, call) =>
    assign(pipeline, call.params.incident, call.body.assignee, causeOf(call, call.body)),
  sendTestAlert: (pipeline, call) => sendTestAlert(pipeline, causeOf(call, call.body)),
  createUpdatesSecret: (pipeline, call) => createUpdatesSecret(pipeline, causeOf(call, call.body)),

  listAudit: ({ audit }, { query }) => audit.list(query),
  listErrors: ({ errors }, { query }) => errors.list(query),
  getActivity: (pipeline, { query }) => activityView(pipeline, query.hours),
  getReport: reportView,
}
