import type { ComponentChildren, VNode } from "preact";

export interface Column<Row> {
  name: string;
  /** `wide` and `rest` take the spare room. `wide` comes first on a phone. */
  kind?: "wide" | "rest" | "number" | "action";
  draw(row: Row): ComponentChildren;
}

export function Table<Row>(props: {
  columns: Column<Row>[];
  rows: Row[];
  keyOf(row: Row): string;
}): VNode {
  const { columns, rows, keyOf } = props;

  return (
    <table class="rows">
      <thead>
        <tr>
          {columns.map(({ name, kind }) => (
            <th key={name} scope="col" class={kind}>
              <span>{name}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map(({ name, kind, draw }) => (
              <td key={name} class={kind} data-label={name}>
                {draw(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
