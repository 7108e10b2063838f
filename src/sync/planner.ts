import { sum } from '../sum.ts'
import { pagesLeft, split } from './ranges.ts'
import { endpointOf, type RangeTask, type Task } from './task.ts'

/** One stream's work, as the planner sees it. */
export interface Backlog {
  /** Due, and not started. */
  idle: Task[]
  /** Ranges that may be split, started or not. */
  splittable: RangeTask[]
  /** How many more requests it may have in flight. */
  room: number
}

/** A request to make. Where it comes of a split, `shrunk` is the range that gave up its older part. */
export interface Step {
  task: Task
  shrunk?: RangeTask
}

const sizeOf = (task: Task, accountCreated: number) =>
  task.kind === 'range' ? pagesLeft(task.range, accountCreated) : 1

const isUnread = (task: Task) => task.kind === 'range' && task.range.density === null && task.range.cursor === null

/**
 * The next requests, best first, for connections that are free. A range is split only after all that is already
 * queued, so only for a connection that would otherwise idle. Any prefix of one endpoint's steps may be taken.
 */
export function plan(backlogs: Backlog[], perEndpoint: number, accountCreated: number, newName: () => string): Step[] {
  const size = (task: Task) => sizeOf(task, accountCreated)
  const queued: (Step & { rank: number })[] = []
  const splits: (Step & { rank: number })[] = []
  for (const { idle, splittable, room } of backlogs) {
    const left = sum([...new Set([...idle, ...splittable])].map(size))
    const taken = Map.groupBy(idle, endpointOf)
      .values()
      .flatMap((tasks) => tasks.sort((a, b) => size(b) - size(a)).slice(0, perEndpoint))
      .take(room)
      .toArray()
    // A first page goes first, since it shows how much the stream has; then the stream with the most left.
    queued.push(...taken.map((task, place) => ({ task, rank: isUnread(task) ? Number.MAX_VALUE : left / (place + 1) })))

    const pieces = [...splittable]
    const listing = taken.filter((task) => task.kind === 'range').length
    let rank = Number.MAX_VALUE
    for (let spare = Math.min(room - taken.length, perEndpoint - listing); spare > 0; spare--) {
      const largest = pieces.sort((a, b) => size(a) - size(b)).pop()
      const halves = largest && split(largest.range, accountCreated)
      if (!halves) break
      const shrunk = { ...largest, range: halves[0] }
      const task = { ...largest, name: newName(), range: halves[1] }
      rank = Math.min(rank, size(largest))
      splits.push({ task, shrunk, rank })
      pieces.push(shrunk, task)
    }
  }
  return [queued, splits].flatMap((steps) => steps.sort((a, b) => b.rank - a.rank))
}
