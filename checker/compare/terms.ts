// What a comparison is to decide, as it was typed.
import { fail } from "../../plugins/sdk/index.js";
import type { CompareInput, Measure } from "./input.js";

const USUAL_MARGINS = { latency: "10%", errors: "+0.001" };
const USUAL_PERCENTILES = ["50", "95"];
const MAX_PERCENTILES = 10;
const MARGIN = /^(\+?)\s*(\d+\.?\d*|\.\d+)\s*(%?)$/;

export interface Terms {
  margin: number;
  relative: boolean;
  percentiles: number[];
}

/** A bare 0.1 is refused: whichever it was taken for, a user who meant the other could get a pass. */
function marginIn(text: string): Omit<Terms, "percentiles"> {
  const [, plus, digits, percent] = MARGIN.exec(text.trim()) ?? [];
  const amount = Number(digits);

  if (!(plus || percent) || !(amount > 0)) {
    fail(
      "invalid_input",
      "The margin must be above 0, and say whether it is a share or an amount.",
      {
        field: "margin",
        remedy:
          "Write 10% for a share of the baseline, or +5 for an amount in the data's unit. One more error in 1,000 requests is +0.001.",
      },
    );
  }

  return { margin: percent ? amount / 100 : amount, relative: Boolean(percent) };
}

function percentilesIn(typed: string[]): number[] {
  const percentiles = [...new Set(typed.map((text) => Number(text.trim().replace(/^p/i, ""))))];

  // 0.95 is far more likely to be meant as a quantile.
  if (
    percentiles.length > MAX_PERCENTILES ||
    !percentiles.every((each) => each >= 1 && each < 100)
  ) {
    fail(
      "invalid_input",
      `Name up to ${MAX_PERCENTILES} percentiles, each at least 1 and below 100, such as 99.`,
      {
        field: "percentile",
      },
    );
  }

  return percentiles.sort((a, b) => a - b);
}

export function termsOf({ margin, percentile }: CompareInput, measure: Measure): Terms {
  const terms = {
    ...marginIn(margin ?? USUAL_MARGINS[measure]),
    percentiles: percentilesIn(percentile.length > 0 ? percentile : USUAL_PERCENTILES),
  };
  if (measure === "latency") return terms;

  if (percentile.length > 0)
    fail("usage", "An error rate has no percentiles.", { field: "percentile" });

  if (!terms.relative && terms.margin >= 1) {
    fail("invalid_input", "No error rate can be worse by that much: a rate is from 0 to 1.", {
      field: "margin",
      remedy: "One percentage point is +0.01.",
    });
  }

  return terms;
}
