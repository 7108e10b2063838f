import { allRowsRejected, REJECTIONS_TO_PARK } from '../../src/destinations/write.ts'
import type { Failure } from '../../src/recovery/failure.ts'
import { streamNamed } from '../../src/stripe/catalog/index.ts'
import { rereadTask } from '../../src/stripe/rows.ts'
import type { SetAside } from '../reading/connection.ts'
import { nextFault, recordFailure } from './fault-desk.ts'
import type { Pipeline } from './pipeline.ts'
import { errorView } from './views/errors.ts'

/** Rows that trickle in are each rejected alone, so a broken table shows only in how many there have been. */
function parkIfBroken(pipeline: Pipeline, name: string, added: number, example: Failure): void {
  const rejectedInARow = (pipeline.streams.get(name)?.rejectedInARow ?? 0) + added
  const { parent } = streamNamed(name)
  // Bound children come with their parent, so it is the parent that must wait.
  const subject = parent?.bound ? parent.stream : name
  const onTrial = pipeline.faults.of(subject).some(({ failure }) => failure.code === 'all_rows_rejected')
  const parks = onTrial || rejectedInARow >= REJECTIONS_TO_PARK
  pipeline.streams.update(name, { rejectedInARow: parks ? 0 : rejectedInARow })
  if (!parks) return
  recordFailure(pipeline, subject, allRowsRejected(name, example))
  // Rows for the family's other tables may have landed in the same write, which must not count as a success since.
  for (const fault of pipeline.faults.of(subject, ['destination']))
    pipeline.faults.save({ ...fault, lastAt: Date.now() })
  // These wait behind the park, and close the letters once the table takes rows again.
  for (const { objectId, parent, span } of pipeline.letters.openOf(name)) {
    const task = rereadTask(name, objectId, parent, span.to)
    if (task) pipeline.addTask(task)
  }
}

/** Gives the rejections that made a new letter. */
export function fileLetters(pipeline: Pipeline, rejections: SetAside[]): SetAside[] {
  return rejections.filter((rejection) => {
    const fault = nextFault(pipeline, rejection.operation.stream, rejection.failure)
    const error = errorView({ ...fault, retryAt: null })
    pipeline.errors.add(pipeline.state.id, error)
    return pipeline.letters.add(rejection, error)
  })
}

/** For a pipeline's own writes. One that took other rows too, and so is not `alone`, counts once towards a park. */
export function setAside(pipeline: Pipeline, rejections: SetAside[], alone: boolean): void {
  for (const [name, members] of Map.groupBy(rejections, ({ operation }) => operation.stream)) {
    const added = fileLetters(pipeline, members).length
    const [first] = members
    if (first?.operation.kind === 'put') parkIfBroken(pipeline, name, alone ? added : Math.min(added, 1), first.failure)
  }
}
