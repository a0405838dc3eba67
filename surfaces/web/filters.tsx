// A list's filters and pages. They live in the address, so Back, reload and a copied link keep them.
import type { ComponentChildren, Ref, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { currentRoute, linkTo, linkWith } from "./route.js";

const TYPING_MS = 200;

export type Choices = [value: string, label: string][];

interface Filter {
  label: string;
  param: string;
}

function paramOf({ param }: Filter): string {
  return currentRoute().params.get(param) ?? "";
}

/** Another filter starts from the first page. */
function filtered({ param }: Filter, value: string): string {
  return linkWith({ [param]: value, page: undefined, after: undefined });
}

/** `clears` are the parameters that "Clear" takes away. */
export function Filters(props: { clears?: string[]; children: ComponentChildren }): VNode {
  const { page, params } = currentRoute();
  const { clears = [] } = props;
  const kept = [...params].filter(([name]) => ![...clears, "page", "after"].includes(name));

  return (
    <search class="filters" aria-label="Filters">
      {props.children}
      {clears.some((name) => params.has(name)) && (
        <a href={linkTo(page, Object.fromEntries(kept))}>Clear filters</a>
      )}
    </search>
  );
}

export function ChoiceFilter(props: Filter & { choices: Choices }): VNode {
  const value = paramOf(props);
  const isListed = props.choices.some(([each]) => each === value);

  return (
    <label>
      {props.label}
      <select
        value={value}
        onChange={(event) => location.assign(filtered(props, event.currentTarget.value))}
      >
        {[...props.choices, ...(isListed ? [] : [[value, value]])].map(([each, label]) => (
          <option key={each} value={each}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}

/** The address follows the typing, and leaves no step for Back at each letter. */
function useTyped(filter: Filter) {
  const applied = paramOf(filter);
  const [value, setValue] = useState(applied);
  const sent = useRef(applied);

  // Only a change from elsewhere, such as Back, may replace the text: its own comes after more is typed.
  useLayoutEffect(() => {
    if (applied !== sent.current) setValue(applied);
    sent.current = applied;
  }, [applied]);

  useLayoutEffect(() => {
    if (value.trim() === sent.current) return undefined;

    const timer = setTimeout(() => {
      sent.current = value.trim();
      location.replace(filtered(filter, sent.current));
    }, TYPING_MS);

    return () => clearTimeout(timer);
  }, [value]);

  return {
    value,
    onInput: (event: { currentTarget: HTMLInputElement }) => setValue(event.currentTarget.value),
  };
}

export function Suggestions({ id, values = [] }: { id: string; values?: string[] }): VNode {
  return (
    <datalist id={id}>
      {values.map((value) => (
        <option key={value} value={value} />
      ))}
    </datalist>
  );
}

export function TextFilter(props: Filter & { any: string; suggestions?: string[] }): VNode {
  const id = useId();

  return (
    <label>
      {props.label}
      <input list={id} placeholder={props.any} autocapitalize="none" {...useTyped(props)} />
      <Suggestions id={id} values={props.suggestions} />
    </label>
  );
}

export function TimeFilter(props: Filter): VNode {
  return (
    <label>
      {props.label}
      <input type="datetime-local" {...useTyped(props)} />
    </label>
  );
}

export function SearchBox(props: Filter & { hint: string; field: Ref<HTMLInputElement> }): VNode {
  return (
    <input
      ref={props.field}
      type="search"
      aria-label={props.label}
      placeholder={props.hint}
      {...useTyped(props)}
    />
  );
}

/** Nothing, for a list that fits on one page. */
export function Pager({ page, more }: { page: number; more: boolean }): VNode | null {
  if (page === 1 && !more) return null;

  return (
    <nav class="pager" aria-label="Pages of the list">
      {page > 1 && <a href={linkWith({ page: page > 2 ? String(page - 1) : "" })}>Previous</a>}
      <span>Page {page}</span>
      {more && <a href={linkWith({ page: String(page + 1) })}>Next</a>}
    </nav>
  );
}
