import type { Dependency } from '../../../src/recovery/failure.ts'
import { DEPENDENCIES } from '../../../src/recovery/failure.ts'
import { type Fault, faultKey, heldUntil, isBlocking, PIPELINE } from '../../../src/recovery/faults.ts'
import { JsonTable } from '../../shared/json-table.ts'

/** What is failing now, and so what must wait. */
export class Faults extends JsonTable<Fault> {
  constructor(sql: SqlStorage) {
    super(sql, 'faults')
  }

  of(subject: string, dependencies: readonly Dependency[] = DEPENDENCIES): Fault[] {
    return dependencies.flatMap((dependency) => this.get(faultKey(subject, dependency)) ?? [])
  }

  save(fault: Fault): void {
    this.set(faultKey(fault.subject, fault.failure.dependency), fault)
  }

  remove(...faults: Fault[]): void {
    for (const { subject, failure } of faults) this.delete(faultKey(subject, failure.dependency))
  }

  /** Whether work that uses these must wait for a probe or a signal. A park stops all work. */
  stops(uses: readonly Dependency[]): boolean {
    return this.of(PIPELINE).some(({ level, failure }) => level === 'parked' || uses.includes(failure.dependency))
  }

  /** When a subject may next try something that uses these. */
  retryAt(subject: string, uses: readonly Dependency[] = DEPENDENCIES): number {
    const faults = this.of(subject).filter(
      ({ level, failure }) => level === 'parked' || uses.includes(failure.dependency),
    )
    return Math.max(0, ...faults.map(heldUntil))
  }

  /** One failure among a stream's many calls delays only that call. A second round holds the whole stream. */
  holdOn(stream: string): number | undefined {
    const holding = this.of(stream).filter(
      (fault) => isBlocking(fault) || (fault.rounds >= 2 && fault.failure.code !== 'throttled'),
    )
    return holding.length > 0 ? Math.max(...holding.map(heldUntil)) : undefined
  }

  blocking(subject: string): Fault | undefined {
    return this.of(subject).find(isBlocking)
  }
}
