import { createHash } from 'node:crypto'
import { DAY } from '../../src/time.ts'
import { START } from '../support/stepped-clock.ts'

const timeOf = (ms) => `day ${Math.floor((ms - START) / DAY)} ${new Date(ms).toISOString().slice(11, 23)}`

/** All that happened in one seed. Two runs with the same digest did the same things at the same times. */
export class Trace {
  lines = []
  /** Faults injected, by kind. */
  faults = {}
  #timeline

  constructor(timeline) {
    this.#timeline = timeline
  }

  note(text, isDetail = false) {
    this.lines.push({ text: `${timeOf(this.#timeline.now)}  ${isDetail ? '    ' : ''}${text}`, isDetail })
  }

  detail(text) {
    this.note(text, true)
  }

  fault(kind, text = '') {
    this.faults[kind] = (this.faults[kind] ?? 0) + 1
    this.note(`FAULT ${kind}${text && ` (${text})`}`)
  }

  get digest() {
    return createHash('sha1').update(JSON.stringify(this.lines)).digest('hex').slice(0, 12)
  }
}
