/** @jsxImportSource hono/jsx */
/** @jsxRuntime automatic */

import type { Child, JSX, PropsWithChildren } from 'hono/jsx'
import { INPUT } from '../../limits.ts'

type InputProps = JSX.IntrinsicElements['input']

export function Field({ label, hint, ...input }: { label: string; hint?: Child } & InputProps) {
  return (
    <label class="field">
      <span>{label}</span>
      <input type="text" autocomplete="off" autocapitalize="off" spellcheck={false} {...input} />
      {hint && <small>{hint}</small>}
    </label>
  )
}

export function Choice({ label, hint, ...input }: { label: Child; hint?: Child } & InputProps) {
  return (
    <label class="choice">
      <input type="radio" {...input} />
      <span>
        <b>{label}</b>
        {hint && <small>{hint}</small>}
      </span>
    </label>
  )
}

export const ReasonField = ({ required, value }: { required?: boolean; value?: string }) => (
  <Field
    label={required ? 'Reason' : 'Reason (optional)'}
    name="reason"
    maxlength={INPUT.reasonCharacters}
    required={required}
    value={value}
    hint="Kept in the timeline, with your token's name."
  />
)

type Look = 'primary' | 'danger'

export const Submit = ({ look, children }: PropsWithChildren<{ look?: Look }>) => (
  <button type="submit" class={look}>
    {children}
  </button>
)

export const PostButton = ({ to, look, children }: PropsWithChildren<{ to: string; look?: Look }>) => (
  <form method="post" action={to}>
    <Submit look={look}>{children}</Submit>
  </form>
)

interface ConfirmProps {
  /** Unique on the page. */
  id: string
  to: string
  verb: string
  title: string
  about: string
  look?: Look
}

/** A button that asks first. It is a popover, so it needs no script. */
export function Confirm({ id, to, verb, title, about, look, children }: PropsWithChildren<ConfirmProps>) {
  return (
    <div data-key={id}>
      <button type="button" class={look} popovertarget={id}>
        {verb}
      </button>
      <div id={id} popover="auto" class="dialog" role="dialog" aria-label={title}>
        <form method="post" action={to} class="stack">
          <h2>{title}</h2>
          <p class="muted">{about}</p>
          {children}
          <ReasonField />
          <div class="row end">
            <button type="button" popovertarget={id} popovertargetaction="hide">
              Cancel
            </button>
            <Submit look={look ?? 'primary'}>{verb}</Submit>
          </div>
        </form>
      </div>
    </div>
  )
}
