import type { IncidentView, ReportView } from '../../../src/model/views.ts'
import { sum } from '../../../src/sum.ts'
import { DAY, toSeconds } from '../../../src/time.ts'
import type { Pipeline } from '../pipeline.ts'
import { ERROR_LOG_DAYS } from '../tables/error-log.ts'

function meanSecondsToRecovery(incidents: IncidentView[]): number | null {
  const durations = incidents.flatMap(({ opened_at, resolved_at }) =>
    resolved_at ? [Date.parse(resolved_at) - Date.parse(opened_at)] : [],
  )
  return durations.length > 0 ? toSeconds(sum(durations) / durations.length) : null
}

export function reportView(pipeline: Pipeline): ReportView {
  const incidents = pipeline.incidents.recent(Date.now() - ERROR_LOG_DAYS * DAY)
  return {
    days: ERROR_LOG_DAYS,
    incidents: [...Map.groupBy(incidents, ({ kind }) => kind)].map(([kind, members]) => ({
      kind,
      opened: members.length,
      resolved: members.filter(({ resolved_at }) => resolved_at).length,
      mean_seconds_to_recovery: meanSecondsToRecovery(members),
    })),
    // Drift is repaired by the time that it is known, so its incident measures no recovery.
    mean_seconds_to_recovery: meanSecondsToRecovery(incidents.filter(({ kind }) => kind !== 'drift')),
    recurring_errors: pipeline.errors.recurring(),
  }
}
