import { TaskRunner } from '../../reading/task-runner.ts'
import { observe } from '../fault-desk.ts'
import { setAside } from '../letter-desk.ts'
import type { Pipeline } from '../pipeline.ts'
import { earliest, type Job } from './job.ts'

function runnerFor(pipeline: Pipeline): TaskRunner {
  return new TaskRunner(pipeline.env, {
    name: `${pipeline.owner}:reads`,
    live: true,
    queue: pipeline.tasks,
    orders: async () => pipeline.orders(await pipeline.vault.config()),
    transact: (work) => pipeline.transact(work),
    observe: (observation) => observe(pipeline, observation),
    setAside: (rejections, alone) => pipeline.transact(() => setAside(pipeline, rejections, alone)),
    onWritten(_, { effects, landed }, clockOffsetMs) {
      pipeline.streams.countRows(effects)
      pipeline.letters.closeSuperseded(landed)
      pipeline.noteClock(clockOffsetMs)
    },
  })
}

/** Makes the reads that events, conflicts and listing again have queued. */
export const reads: Job = {
  uses: ['stripe', 'destination'],
  dueAt(pipeline) {
    if (!pipeline.mayRead) return null
    const { tasks, streams } = pipeline
    // The runner drops the tasks of a stream that is no longer kept.
    const holdOn = (name: string) => (streams.activeNames().includes(name) ? (pipeline.holdOn(name) ?? 0) : 0)
    return earliest(tasks.streams().map((name) => Math.max(tasks.dueAt(name) ?? 0, holdOn(name))))
  },
  async run(pipeline) {
    const runner = runnerFor(pipeline)
    pipeline.onTaskAdded = () => runner.nudge()
    await runner.runSlice()
    return null
  },
}
